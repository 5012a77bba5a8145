// `dottok/core`: the runtime around a module of the caller's choice.

import { refuse } from "./arguments.js";
import { fail } from "./error.js";
import { open } from "./instance.js";
import { createTokenizer } from "./tokenizer.js";

export { TokError } from "./error.js";
export { Run, Trusted } from "./parts.js";

/** @import * as Core from "../types/core.js" */

/** @type {(data: any, name: string) => Uint8Array<ArrayBuffer>} */
const toBytes = (data, name) =>
  data?.byteLength >= 0
    ? new Uint8Array(data.buffer ?? data, data.byteOffset, data.byteLength)
    : refuse(name, "an ArrayBuffer or a view of one", data);

/** @type {(error: unknown) => never} */
const failToStart = (error) => fail("cannot start the WASM module", error);

/** @type {(source: any) => Promise<any>} */
const read = async (source) => {
  try {
    source = await source;
    let response = source;
    if (typeof source == "string" || source instanceof URL) {
      // Outside a page, anything but a web address is a file. No `import` here: bundlers would try to resolve it.
      const files = globalThis.location ? undefined : globalThis.process?.getBuiltinModule?.("fs");
      if (files && !/^(https?|data|blob):/i.test(`${source}`)) {
        return await files.promises.readFile(/^file:/.test(`${source}`) ? new URL(source) : source);
      }
      response = await fetch(source);
    }
    if (response?.ok === false) throw `HTTP ${response.status}`;
    return response?.arrayBuffer ? await response.arrayBuffer() : response;
  } catch (error) {
    fail(`cannot fetch ${source?.url ?? source}`, error);
  }
};

/** @type {(instance: WebAssembly.Instance, data: unknown) => Core.Tokenizer} */
const start = (instance, data) =>
  instance.exports.dottok_open
    ? createTokenizer(open(instance, toBytes(data, "the .tok file")))
    : failToStart("it is not dottok's");

/** @type {typeof Core.fromBytes} */
export const fromBytes = (data, module) => {
  let instance;
  try {
    instance = new WebAssembly.Instance(module instanceof WebAssembly.Module ? module : new WebAssembly.Module(module));
  } catch (error) {
    failToStart(error);
  }
  return start(instance, data);
};

/** @type {typeof Core.load} */
export const load = async (source, module) => {
  // The module compiles while the file downloads.
  const [data, started] = await Promise.all([
    read(source),
    read(module).then((code) => /** @type {Promise<any>} */ (WebAssembly.instantiate(code)).catch(failToStart)),
  ]);
  return start(started.instance ?? started, data);
};
