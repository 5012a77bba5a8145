// In place of ../unpack.js in a package for React Native.

import * as scripted from "../unpack.js";
import { turboModule } from "./turbo-module.js";

/** @type {typeof scripted.unpack} */
export const unpack = (text, size) =>
  turboModule ? new Uint8Array(turboModule.unpack(text, size)) : scripted.unpack(text, size);
