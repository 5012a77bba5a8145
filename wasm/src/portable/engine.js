// In place of ../engine.js where the module is translated to JavaScript: it is then a function that gives the exports.

/** @type {(code: () => WebAssembly.Exports) => WebAssembly.Instance} */
export const instantiate = (code) => ({ exports: code() });

/** @type {(code: () => WebAssembly.Exports) => Promise<WebAssembly.Instance>} */
export const instantiateAsync = async (code) => instantiate(code);
