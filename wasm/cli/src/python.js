// Starts Pyodide for the converter, under Node and in a page alike.

/**
 * @typedef {object} Answer
 * @property {number} [status] Missing if the server gave none.
 * @property {string} code The Hub's X-Error-Code.
 * @property {string} reason Why there is no status.
 * @property {Uint8Array} [body]
 */

/**
 * What Python imports as `dottok_host`. Each call returns only when it is done.
 * @typedef {object} Host
 * @property {(url: string, headers: string, sizeMax: number) => Answer} request `headers` is JSON.
 * @property {(stage: string, share: number) => void} report A stage of "" ends the work.
 * @property {(step: string, job: string) => string} [assemble] Takes and gives JSON.
 */

/** @type {(module: WebAssembly.Module) => object} */
function instantiate(module) {
  const { exports } = new WebAssembly.Instance(module);
  const memory = /** @type {WebAssembly.Memory} */ (exports.memory);
  /** @type {(address: number, size: number) => Uint8Array} */
  const bytesAt = (address, size) => new Uint8Array(memory.buffer, address, size);
  return { exports, bytesAt };
}

/** @type {(bytes: import("pyodide/ffi").PyBuffer) => WebAssembly.Module} */
const compile = (bytes) => new WebAssembly.Module(bytes.toJs());

/** @type {(pyodide: import("pyodide").PyodideAPI, host: Host) => void} */
export function serve(pyodide, host) {
  pyodide.registerJsModule("dottok_host", { ...host, compile, instantiate });
}
