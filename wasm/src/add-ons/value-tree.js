// JS values as the value tree of docs/c.md.

import * as abi from "../abi.js";
import { fail } from "../error.js";
import { Json, Trusted } from "../parts.js";
import { BYTES_PER_UNIT, writeText } from "../text.js";

/** Up to this length, a loop is quicker than a call of the encoder. */
const SHORT_LENGTH = 24;

/** @type {(root: unknown, avoidsJson?: boolean) => Uint8Array} */
function treeOf(root, avoidsJson) {
  let bytes = new Uint8Array(1024);
  let size = 0;
  /** A `Json` keeps its numbers and key order by being parsed with each number quoted, and a space before each string. */
  let isQuoted = false;

  /** @type {(tag: number, payloadSizeMax?: number) => void} */
  function writeTag(tag, payloadSizeMax = 0) {
    const end = size + 1 + payloadSizeMax;
    if (end > bytes.length) {
      const written = bytes;
      bytes = new Uint8Array(2 * end);
      bytes.set(written);
    }
    bytes[size++] = tag;
  }

  /** @param {number} word */
  function writeWord(word) {
    for (let shift = 0; shift < 32; shift += 8) bytes[size++] = word >> shift;
  }

  /** @type {(tag: number, text: string, number?: number) => void} */
  function writeString(tag, text, number) {
    writeTag(tag, 12 + BYTES_PER_UNIT * text.length);
    if (number != null) new DataView(bytes.buffer).setFloat64((size += 8) - 8, number, true);
    const start = size + 4;
    let count = 0;
    while (text.length <= SHORT_LENGTH && count < text.length && text.charCodeAt(count) < 0x80) {
      bytes[start + count] = text.charCodeAt(count++);
    }
    if (count < text.length) count = writeText(text, bytes, start);
    writeWord(count);
    size += count;
  }

  /** @param {string} text */
  function writeNumber(text) {
    writeString(/[.e]/i.test(text) ? abi.TAG_FLOAT : abi.TAG_HUGE, text, +text);
  }

  /** @type {(tag: number, count: number, items: unknown[], depth: number) => void} */
  function writeItems(tag, count, items, depth) {
    writeTag(tag, 4);
    writeWord(count);
    for (const item of items) writeValue(item, depth + 1);
  }

  /** @type {(value: any, depth: number) => void} */
  function writeValue(value, depth) {
    const type = typeof value;
    if (type == "string") {
      if (!isQuoted) return writeString(abi.TAG_STRING, value);
      return value[0] == " " ? writeString(abi.TAG_STRING, value.slice(1)) : writeNumber(value.trim());
    }
    if (value == null) return writeTag(abi.TAG_NONE);
    if (type == "boolean") return writeTag(value ? abi.TAG_TRUE : abi.TAG_FALSE);
    if (type == "object" || value["~standard"]) return writeObject(value, depth);
    if (type != "number" && type != "bigint") return writeString(abi.TAG_OPAQUE, type);
    if (avoidsJson) return writeNumber(`${value}`);
    if (!Number.isSafeInteger(value)) return writeString(abi.TAG_JSON, `${value}`);
    writeTag(abi.TAG_INTEGER, 8);
    writeWord(value);
    writeWord(Math.floor(value / 2 ** 32));
  }

  /** @type {(value: any, depth: number) => void} */
  function writeObject(value, depth) {
    if (depth > abi.TREE_DEPTH_MAX) fail("a value is nested too deeply, or holds itself");
    if (Array.isArray(value)) return writeItems(abi.TAG_LIST, value.length, value, depth);
    if (value instanceof Trusted) return writeString(abi.TAG_TRUSTED, value.text);
    if (value instanceof Json) {
      if (!avoidsJson) return writeString(abi.TAG_JSON, value.json);
      try {
        JSON.parse(value.json);
      } catch (error) {
        fail("the JSON is not valid", error);
      }
      isQuoted = true;
      writeValue(JSON.parse(value.json.replace(/"((?:\\.|[^"\\])*)"|([-\d][-+.\de]*)/gi, '"$2 $1"')), depth);
      isQuoted = false;
      return;
    }
    // A validator, such as Zod's, gives its JSON Schema. Read as one itself, it would allow nearly anything. Zod also
    // marks the JSON Schemas that it writes, and a message's data may have any key.
    const validator = !value.$schema && value["~standard"];
    if (validator && (avoidsJson || validator.validate?.call)) {
      return writeValue(
        validator.jsonSchema?.input({ target: "draft-2020-12" }) ?? fail("convert the validator to a JSON Schema"),
        depth + 1,
      );
    }
    // A Buffer has this method too, but a template only asks whether an image is there.
    if (typeof value.toJSON == "function" && !ArrayBuffer.isView(value)) return writeValue(value.toJSON(), depth + 1);
    const kind = {}.toString.call(value).slice("[object ".length, -1);
    // A boxed number is a float, also if it is whole.
    if (kind == "Number")
      return avoidsJson ? writeNumber(`${value}`) : writeString(abi.TAG_JSON, value.toExponential());
    const entries = kind == "Map" ? [...value] : kind == "Object" && Object.entries(value);
    // An instance whose state is all private would print as {}.
    const className = value.constructor?.name ?? kind;
    if (!entries || (!entries.length && className != kind)) return writeString(abi.TAG_OPAQUE, className);
    const items = [];
    for (const entry of entries) if (entry[1] !== undefined) items.push(...entry);
    writeItems(abi.TAG_DICT, items.length / 2, items, depth);
  }

  writeTag(abi.TREE_VERSION);
  writeValue(root, 0);
  return bytes.subarray(0, size);
}

/**
 * A call's options, under the core's names for them. The core checks their values. The constraints' module
 * reads no JSON, and wants each number as a double and a text: it takes `avoidsJson`.
 * @type {(options: object, avoidsJson?: boolean) => Uint8Array}
 */
export function optionsTree(options, avoidsJson) {
  const renamed = new Map();
  for (const [name, value] of Object.entries(options)) {
    if (value != null) renamed.set(name.replace(/[A-Z]/g, "_$&").toLowerCase(), value);
  }
  return treeOf(renamed, avoidsJson);
}
