// `dottok/core`: the runtime around a module of the caller's choice.

import { integer } from "./arguments.js";
import { toBytes } from "./bytes.js";
import { start, startAsync } from "./host.js";
import { read } from "./reading.js";
import { createTokenizer } from "./tokenizer.js";

export { TokError } from "./error.js";
export { Json, Run, Trusted } from "./parts.js";

/** @import * as Core from "../types/core.js" */

/** A Hub id, such as gpt2 or Qwen/Qwen3-0.6B, or a model's own file. */
const SOURCE = /^\w[\w.-]*(\/[\w.-]+)?$|\.(json|gguf)$/;
const OURS = /\.(tok|gz)$/;

/**
 * To the core, a size of 0 asks for the default.
 * @type {(options?: Core.LoadOptions) => number}
 */
const cacheSizeOf = (options) => (options?.cacheSize == null ? 0 : integer(options.cacheSize, "cacheSize") || 1);

/** @type {typeof Core.fromBytes} */
export const fromBytes = (data, module, options) => createTokenizer(start(module)(toBytes(data), cacheSizeOf(options)));

/** @type {typeof Core.load} */
export async function load(source, module, options) {
  try {
    // The module compiles while the file downloads.
    const [open, data] = await Promise.all([read(module).then(startAsync), read(source)]);
    return createTokenizer(open(toBytes(data), cacheSizeOf(options)));
  } catch (/** @type {any} */ error) {
    // A server may answer a Hub id with anything, so it is known by its form.
    const isUnconverted = typeof source == "string" && SOURCE.test(source) && !OURS.test(source);
    if (isUnconverted)
      error.message += `. To use a model's name or files, run npx dottok-cli convert ${source} -o model.tok`;
    throw error;
  }
}
