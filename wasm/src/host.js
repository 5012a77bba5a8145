// The only file that touches WebAssembly. The forms without it have portable/host.js or native/host.js in its place.

import { fail } from "./error.js";
import { openWasm } from "./wasm-engine.js";

/** @import { Opener } from "./engine.js" */

/** @type {(error: unknown) => never} */
const failToStart = (error) => fail('cannot start the WASM module; try "dottok/no-wasm"', error);

/** @type {(instance: any) => Opener} */
const openerOf = (instance) => (file, cacheSize) => openWasm("wasm", instance.exports, file, cacheSize);

/**
 * Chromium before 114 refuses this on a page's main thread.
 * @type {(code: any, imports?: WebAssembly.Imports) => Opener}
 */
export function start(code, imports) {
  try {
    const module = code instanceof WebAssembly.Module ? code : new WebAssembly.Module(code);
    return openerOf(new WebAssembly.Instance(module, imports));
  } catch (error) {
    failToStart(error);
  }
}

/** @type {(code: any, imports?: WebAssembly.Imports) => Promise<Opener>} */
export async function startAsync(code, imports) {
  try {
    const started = await WebAssembly.instantiate(code, imports);
    return openerOf(started.instance ?? started);
  } catch (error) {
    failToStart(error);
  }
}
