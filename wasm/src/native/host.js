// In place of ../host.js in a package for React Native.

import * as translated from "../portable/host.js";
import { openNative } from "./engine.js";
import { turboModule } from "./turbo-module.js";

/**
 * Only an add-on has imports, and only a tokenizer that is not native needs one.
 * @type {typeof translated.start}
 */
export const start = (code, imports) =>
  turboModule && !imports ? openNative.bind(null, turboModule) : translated.start(code, imports);

/** @type {typeof translated.startAsync} */
export const startAsync = async (code, imports) => start(code, imports);
