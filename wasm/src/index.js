// The default entry. The module is embedded in a script, so that no bundler, server or host has to find a second file.

import code from "../dist/dottok.js";
import { isGzipped } from "./bytes.js";
import * as core from "./core.js";
import { fail } from "./error.js";
import { startLazyInstances } from "./starting.js";

export { Run, TokError, Trusted } from "./core.js";

/** @type {typeof import("../types/index.js").fromBytes} */
export const fromBytes = (data, options) =>
  isGzipped(data)
    ? fail("this file is gzipped: open it with load, or gunzip it")
    : core.fromBytes(data, code(), options);

/** @type {typeof import("../types/index.js").load} */
export const load = async (source, options) =>
  (await Promise.all([core.load(source, code(), options), startLazyInstances()]))[0];
