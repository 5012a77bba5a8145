// The default entry. The module is embedded in a script, so that no bundler, server or host has to find a second file.

import embedded from "../dist/embedded.js";
import * as core from "./core.js";

export { Run, TokError, Trusted } from "./core.js";

/** @type {Uint8Array<ArrayBuffer> | undefined} */
let code;

/**
 * The low bits of "0" to "9" are 0 to 9. Those of "a" to "f" are 1 to 6, and bit 6 is set.
 * @type {(index: number) => number}
 */
const digit = (index) => (embedded.charCodeAt(index) & 15) + 9 * (embedded.charCodeAt(index) >> 6);

const moduleBytes = () => {
  // Node's own conversion saves a millisecond of start-up.
  code ??= globalThis.Buffer?.from(embedded, "hex");
  if (!code) {
    code = new Uint8Array(embedded.length / 2);
    for (let index = 0; index < code.length; index++) code[index] = 16 * digit(2 * index) + digit(2 * index + 1);
  }
  return code;
};

/** @type {typeof import("../types/index.js").fromBytes} */
export const fromBytes = (data) => core.fromBytes(data, moduleBytes());

/** @type {typeof import("../types/index.js").load} */
export const load = (source) => core.load(source, moduleBytes());
