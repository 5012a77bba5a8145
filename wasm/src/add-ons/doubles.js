// An add-on module's import for the floats in JSON. Other builds have zig/values/Decimal.zig, since they have no JS.

import { toText, writeText } from "../text.js";

/**
 * Writes the nearest double of a number that has no sign, and then Python's `repr` of it, whose size it gives.
 * @type {(buffer: ArrayBuffer, textAt: number, size: number, doubleAt: number) => number}
 */
export function readDouble(buffer, textAt, size, doubleAt) {
  const number = Number(toText(new Uint8Array(buffer, textAt >>> 0, size)));
  const isPlain = !number || (number >= 1e-4 && number < 1e16);
  const text = isPlain ? `${number}`.replace(/^\d+$/, "$&.0") : number.toExponential().replace(/\b\d$/, "0$&");
  new DataView(buffer).setFloat64(doubleAt, number, true);
  return writeText(number == Infinity ? "inf" : text, new Uint8Array(buffer), doubleAt + 8);
}
