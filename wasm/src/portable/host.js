// In place of ../host.js where a module is translated to JavaScript: it is then a function that gives the exports.

import { openWasm } from "../wasm-engine.js";

/** @type {typeof import("../host.js").start} */
export const start = (code, imports) => (file, cacheSize) => openWasm("translated", code(imports), file, cacheSize);

/** @type {typeof import("../host.js").startAsync} */
export const startAsync = async (code, imports) => start(code, imports);
