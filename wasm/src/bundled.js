// The main entry of a package from `dottok package --to npm`: the default one, and the models that are inside.

import models from "../dist/models.js";
import { fail } from "./error.js";
import { load } from "./index.js";
import { unpack } from "./unpack.js";

export { Json, Run, TokError, Trusted, fromBytes, load } from "./index.js";

/** @import { LoadOptions, Tokenizer } from "../types/tokenizer.js" */

/** @type {Map<string, Promise<Tokenizer>>} */
const opened = new Map();

export const bundledNames = Object.freeze(models.map(([name]) => name));

/** @type {(name: string, options?: LoadOptions) => Promise<Tokenizer>} */
const open = async (name, options) => {
  const [, importModel] =
    models[bundledNames.indexOf(name)] ??
    fail(`no bundled model is named ${String(name)}; there are ${bundledNames.join(", ")}`);
  // Each model is a script of its own, so a page downloads only those that it opens.
  const script = await importModel().catch((error) => fail(`cannot fetch the bundled model ${name}`, error));
  return load(unpack(...script.default), options);
};

/** @type {(name?: string, options?: LoadOptions) => Promise<Tokenizer>} */
export const bundled = (name = bundledNames[0], options) => {
  if (options) return open(name, options);
  let opening = opened.get(name);
  if (!opening) {
    opened.set(name, (opening = open(name)));
    // So that the next call tries again.
    opening.catch(() => opened.delete(name));
  }
  return opening;
};
