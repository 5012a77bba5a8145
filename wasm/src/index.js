// The default entry. The module is embedded in a script, so that no bundler, server or host has to find a second file.

import embedded from "../dist/embedded.js";
import * as core from "./core.js";

export { Run, TokError, Trusted } from "./core.js";

/** @type {Uint8Array<ArrayBuffer> | undefined} */
let code;

const moduleBytes = () => {
  // Node's own conversion saves a millisecond of start-up.
  code ??= globalThis.Buffer?.from(embedded, "latin1");
  if (!code) {
    code = new Uint8Array(embedded.length);
    for (let index = 0; index < code.length; index++) code[index] = embedded.charCodeAt(index);
  }
  return code;
};

/** @type {typeof import("../types/index.js").fromBytes} */
export const fromBytes = (data) => core.fromBytes(data, moduleBytes());

/** @type {typeof import("../types/index.js").load} */
export const load = (source) => core.load(source, moduleBytes());
