// JS values as the value tree of docs/c.md.

import * as abi from "../abi.js";
import { fail } from "../error.js";
import { Json, Trusted } from "../parts.js";
import { BYTES_PER_UNIT, writeText } from "../text.js";

/** Up to this length, a loop is quicker than a call of the encoder. */
const SHORT_LENGTH = 24;

/** @type {(value: object) => boolean} */
const isPlain = (value) => !Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value);

class TreeWriter {
  constructor() {
    this.bytes = new Uint8Array(1024);
    this.bytes[0] = abi.TREE_VERSION;
    this.size = 1;
  }

  /** @type {(tag: number, payloadSizeMax?: number) => void} */
  tag(tag, payloadSizeMax = 0) {
    const end = this.size + 1 + payloadSizeMax;
    if (end > this.bytes.length) {
      const written = this.bytes.subarray(0, this.size);
      this.bytes = new Uint8Array(Math.max(end, 4 * this.bytes.length));
      this.bytes.set(written);
    }
    this.bytes[this.size++] = tag;
  }

  /** @param {number} word */
  word(word) {
    for (let shift = 0; shift < 32; shift += 8) this.bytes[this.size++] = word >> shift;
  }

  /** @type {(tag: number, text: string) => void} */
  text(tag, text) {
    this.tag(tag, 4 + BYTES_PER_UNIT * text.length);
    const start = this.size + 4;
    let size = 0;
    while (text.length <= SHORT_LENGTH && size < text.length && text.charCodeAt(size) < 0x80) {
      this.bytes[start + size] = text.charCodeAt(size++);
    }
    if (size < text.length) size = writeText(text, this.bytes, start);
    this.word(size);
    this.size += size;
  }

  /** @type {(tag: number, count: number, items: Iterable<unknown>, depth: number) => void} */
  items(tag, count, items, depth) {
    this.tag(tag, 4);
    this.word(count);
    for (const item of items) this.value(item, depth + 1);
  }

  /** @type {(value: any, depth: number) => void} */
  value(value, depth) {
    const type = typeof value;
    if (type == "string") return this.text(abi.TAG_STRING, value);
    if (value == null) return this.tag(abi.TAG_NONE);
    if (type == "boolean") return this.tag(value ? abi.TAG_TRUE : abi.TAG_FALSE);
    if (type == "object") return this.object(value, depth);
    if (type != "number" && type != "bigint") return this.text(abi.TAG_OPAQUE, type);
    if (!Number.isSafeInteger(value)) return this.text(abi.TAG_JSON, `${value}`);
    this.tag(abi.TAG_INTEGER, 8);
    this.word(value);
    this.word(Math.floor(value / 2 ** 32));
  }

  /** @type {(value: any, depth: number) => void} */
  object(value, depth) {
    if (depth > abi.TREE_DEPTH_MAX) fail("the values are nested too deeply, or hold themselves");
    if (Array.isArray(value)) return this.items(abi.TAG_LIST, value.length, value, depth);
    if (value instanceof Trusted) return this.text(abi.TAG_TRUSTED, value.text);
    if (value instanceof Json) return this.text(abi.TAG_JSON, value.json);
    // A Buffer has this method too, but a template only asks whether an image is there.
    if (typeof value.toJSON == "function" && !ArrayBuffer.isView(value)) return this.value(value.toJSON(), depth + 1);
    const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
    // A boxed number is a float, also if it is whole.
    if (kind == "Number") return this.text(abi.TAG_JSON, value.toExponential());
    const entries = kind == "Map" ? [...value] : kind == "Object" ? Object.entries(value) : null;
    // An instance whose state is all private would print as {}.
    const isJson = entries && (entries.length || kind == "Map" || isPlain(value));
    if (!isJson) return this.text(abi.TAG_OPAQUE, value.constructor?.name ?? kind);
    const items = [];
    for (const entry of entries) if (entry[1] !== undefined) items.push(entry[0], entry[1]);
    this.items(abi.TAG_DICT, items.length / 2, items, depth);
  }
}

/**
 * A call's options, under the core's names for them. The core checks their values.
 * @type {(options: object) => Uint8Array}
 */
export function optionsTree(options) {
  const renamed = new Map();
  for (const [name, value] of Object.entries(options)) {
    if (value != null) renamed.set(name.replace(/[A-Z]/g, "_$&").toLowerCase(), value);
  }
  const writer = new TreeWriter();
  writer.value(renamed, 0);
  return writer.bytes.subarray(0, writer.size);
}
