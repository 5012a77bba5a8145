// The only file that touches WebAssembly. The builds without it have portable/engine.js in its place.

import { fail } from "./error.js";

/** @type {(error: unknown) => never} */
const failToStart = (error) => fail('cannot start the WASM module; try "dottok/no-wasm"', error);

/**
 * Chromium before 114 refuses this on a page's main thread.
 * @type {(code: any) => WebAssembly.Instance}
 */
export const instantiate = (code) => {
  try {
    return new WebAssembly.Instance(code instanceof WebAssembly.Module ? code : new WebAssembly.Module(code));
  } catch (error) {
    failToStart(error);
  }
};

/** @type {(code: any) => Promise<WebAssembly.Instance>} */
export const instantiateAsync = async (code) => {
  try {
    code = await WebAssembly.instantiate(code);
    return code.instance ?? code;
  } catch (error) {
    failToStart(error);
  }
};
