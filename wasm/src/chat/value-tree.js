// JS values as the value tree of docs/chat-format.md, written straight into the module's memory.

import { fail } from "../error.js";
import { Trusted } from "../parts.js";

const VERSION = 1;
const DEPTH_MAX = 200;
const [NONE, FALSE, TRUE, INTEGER, FLOAT, STRING, TRUSTED, LIST, , DICT, OPAQUE, HUGE] = Array(12).keys();
/** Up to this length, a loop is quicker than a call of the encoder. */
const SHORT_LENGTH = 24;

const utf8Encoder = new TextEncoder();

/**
 * As Python prints a float.
 * @type {(number: number) => string}
 */
const pythonFloat = (number) => {
  if (!isFinite(number)) return `${number}`.slice(0, number < 0 ? 4 : 3).toLowerCase();
  const size = Math.abs(number);
  if (size % 1 == 0 && size < 1e16) return `${1 / number < 0 ? "-" : ""}${size}.0`;
  return size >= 1e-4 && size < 1e16 ? `${number}` : number.toExponential().replace(/e(.)(.)$/, "e$10$2");
};

/**
 * `reserve` makes the memory reach an address, and gives all of it. Gives the address at which the tree ends.
 * @type {(root: unknown, at: number, reserve: (end: number) => Uint8Array) => number}
 */
export const writeTree = (root, at, reserve) => {
  let bytes = reserve(at + 1);
  let view = new DataView(bytes.buffer);

  /** @type {(tag: number, payloadSize: number) => void} */
  const start = (tag, payloadSize) => {
    if (at + 1 + payloadSize > bytes.length) view = new DataView((bytes = reserve(at + 1 + payloadSize)).buffer);
    bytes[at++] = tag;
  };

  /** @type {(tag: number, text: string, number?: number) => void} */
  const writeText = (tag, text, number) => {
    start(tag, 12 + 3 * text.length);
    if (number !== undefined) view.setFloat64((at += 8) - 8, number, true);
    const textAt = at + 4;
    let size = 0;
    while (text.length <= SHORT_LENGTH && size < text.length && text.charCodeAt(size) < 128) {
      bytes[textAt + size] = text.charCodeAt(size++);
    }
    if (size < text.length)
      size = utf8Encoder.encodeInto(text, bytes.subarray(textAt, textAt + 3 * text.length)).written;
    view.setUint32(at, size, true);
    at = textAt + size;
  };

  /** @type {(tag: number, ...words: number[]) => void} */
  const writeWords = (tag, ...words) => {
    start(tag, 8);
    for (const word of words) view.setUint32((at += 4) - 4, word, true);
  };

  /** @type {(value: any, depth: number) => void} */
  const write = (value, depth) => {
    const type = typeof value;
    if (type == "string") return writeText(STRING, value);
    if (depth > DEPTH_MAX) fail("the messages, tools or variables are nested too deeply, or hold themselves");
    if (value == null || type == "boolean") return start(value == null ? NONE : value ? TRUE : FALSE, 0);
    if (type == "number" || type == "bigint") {
      const number = Number(value);
      if (Number.isSafeInteger(number)) return writeWords(INTEGER, number, Math.floor(number / 2 ** 32));
      // As in JSON, a whole number is an integer for as long as it prints without an exponent.
      return /^-?\d+$/.test(value)
        ? writeText(HUGE, `${value}`, number)
        : writeText(FLOAT, pythonFloat(number), number);
    }
    if (type != "object") return writeText(OPAQUE, type);
    // JS has one kind of number, so a whole one that must print as a float, such as 1.0, comes boxed.
    if (value instanceof Number) return writeText(FLOAT, pythonFloat(+value), +value);
    if (value instanceof Trusted) return writeText(TRUSTED, value.text);
    // A Buffer has this method too, but a template only asks whether an image is there.
    if (value.toJSON && !ArrayBuffer.isView(value)) return write(value.toJSON(), depth + 1);
    if (Array.isArray(value)) {
      writeWords(LIST, value.length);
      for (const item of value) write(item, depth + 1);
      return;
    }
    const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
    if (kind != "Object" && kind != "Map") return writeText(OPAQUE, kind);
    const entries = (value instanceof Map ? [...value] : Object.entries(value)).filter((pair) => pair[1] !== undefined);
    writeWords(DICT, entries.length);
    for (const pair of entries) {
      write(pair[0], depth + 1);
      write(pair[1], depth + 1);
    }
  };

  bytes[at++] = VERSION;
  write(root, 0);
  return at;
};
