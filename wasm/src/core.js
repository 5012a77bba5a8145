// `dottok/core`: the runtime around a module of the caller's choice.

import { integer } from "./arguments.js";
import { toBytes } from "./bytes.js";
import { start, startAsync } from "./host.js";
import { read } from "./reading.js";
import { createTokenizer } from "./tokenizer.js";

export { TokError } from "./error.js";
export { Json, Run, Trusted } from "./parts.js";

/** @import * as Core from "../types/core.js" */

/** Such as gpt2 or Qwen/Qwen3-0.6B. A server may answer one with anything, so it is known by its form. */
const HUB_ID = /^\w[\w.-]*(\/[\w.-]+)?$/;
const OUR_FILE = /\.(tok|gz)$/;
/** The core's word for a tokenizer.json, or the address of one that could not be fetched. */
const UNCONVERTED = /is JSON|\.json\b/;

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
    const isId = typeof source == "string" && HUB_ID.test(source) && !OUR_FILE.test(source);
    if (isId || UNCONVERTED.test(error.message)) {
      error.message += `. To convert a model, run npx dottok-cli convert ${isId ? source : "FILE"} -o model.tok`;
    }
    throw error;
  }
}
