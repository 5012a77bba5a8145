// The entry for Cloudflare Workers, which run imported modules only and never compile bytes.

import module from "../dist/dottok.wasm";
import * as core from "./core.js";

export { Run, TokError, Trusted } from "./core.js";

/** @type {typeof import("../types/index.js").fromBytes} */
export const fromBytes = (data) => core.fromBytes(data, module);

/** @type {typeof import("../types/index.js").load} */
export const load = (source) => core.load(source, module);
