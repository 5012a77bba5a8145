// The main entry of a package from `dottok package --to npm`: the default one, and the models that are inside.

import models from "../dist/models.js";
import { fail } from "./error.js";
import { load } from "./index.js";
import { unpack } from "./unpack.js";

export { Run, TokError, Trusted, fromBytes, load } from "./index.js";

/** @type {Map<string, Promise<import("../types/tokenizer.js").Tokenizer>>} */
const opened = new Map();

export const bundledNames = Object.freeze(models.map(([name]) => name));

/** @param {string} name */
export const bundled = async (name = bundledNames[0]) => {
  const model =
    models[bundledNames.indexOf(name)] ??
    fail(`no bundled model is named ${String(name)}; there are ${bundledNames.join(", ")}`);
  let opening = opened.get(name);
  if (!opening) {
    // Each model is a script of its own, so a page downloads only those that it opens.
    const bytes = model[1]().then(
      ({ default: [text, size] }) => unpack(text, size),
      (error) => fail(`cannot fetch the bundled model ${name}`, error),
    );
    opening = bytes.then(load);
    opened.set(name, opening);
    // So that the next call tries again.
    opening.catch(() => opened.delete(name));
  }
  return opening;
};
