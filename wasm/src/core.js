// `dottok/core`: the runtime around a module of the caller's choice.

import { isGzipped, toBytes } from "./bytes.js";
import { instantiate, instantiateAsync } from "./engine.js";
import { fail } from "./error.js";
import { gunzip } from "./gunzip.js";
import { open } from "./instance.js";
import { createTokenizer } from "./tokenizer.js";

export { TokError } from "./error.js";
export { Run, Trusted } from "./parts.js";

/** @import * as Core from "../types/core.js" */

/** @type {(address: any) => unknown} */
const request = (address) => {
  // No `import` here: bundlers would try to resolve it. And no probe for a web address: Vercel's edge throws at it.
  const files = !/^(https?|data|blob):/i.test(address) && globalThis.process?.getBuiltinModule?.("fs");
  const path = /^file:/.test(address) ? new URL(address) : address;
  // A host with both files and a page, such as Electron or jsdom, fetches what is not a file.
  return files && (!(globalThis.location && globalThis.fetch) || files.existsSync(path))
    ? files.readFileSync(path)
    : fetch(address);
};

/** @type {(source: any) => Promise<any>} */
const read = async (source) => {
  let data;
  try {
    source = await source;
    data = await (typeof source == "string" || source?.href ? request(source) : source);
    if (data?.ok === false) throw `HTTP ${data.status}`;
    if (data?.arrayBuffer) data = await data.arrayBuffer();
  } catch (error) {
    fail(`cannot fetch ${source?.url ?? source}`, error);
  }
  return isGzipped(data) ? gunzip(toBytes(data)).catch((error) => fail("cannot gunzip", error)) : data;
};

/** @type {(instance: WebAssembly.Instance, data: unknown, options?: Core.LoadOptions) => Core.Tokenizer} */
const start = (instance, data, options) =>
  instance.exports.dottok_open
    ? createTokenizer(open(instance, toBytes(data), options))
    : fail("cannot start the WASM module: not dottok's");

/** @type {typeof Core.fromBytes} */
export const fromBytes = (data, module, options) => start(instantiate(module), data, options);

/** @type {typeof Core.load} */
export const load = async (source, module, options) =>
  // The module compiles while the file downloads.
  start(...(await Promise.all([read(module).then(instantiateAsync), read(source), options])));
