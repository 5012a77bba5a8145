// The default entry. The module is embedded in a script, so that no bundler, server or host has to find a second file.

import code from "../dist/dottok.js";
import * as core from "./core.js";
import { shared } from "./error.js";

export { Json, Run, TokError, Trusted } from "./core.js";

/** @type {typeof import("../types/index.js").fromBytes} */
export const fromBytes = (data, options) => core.fromBytes(data, code(), options);

/** @type {typeof import("../types/index.js").load} */
export async function load(source, options) {
  /** @type {any} */
  const tokenizer = await core.load(source, code(), options);
  // See add-ons/starting.js.
  if (tokenizer.backend == "wasm") for (const start of shared.starters ?? []) await start(tokenizer.engine);
  return tokenizer;
}
