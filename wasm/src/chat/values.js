// The interpreter's values, and the trust of those that are strings.
//
// Trust is what is recorded: a string that is not in `masks` is untrusted. So an operation that nobody thought of can
// cost a template its control token, but can never hand one to a user.

import { Environment } from "@huggingface/jinja";
import { Trusted } from "../parts.js";
import { join, marked } from "./marked-text.js";

/** @import { Marked } from "./marked-text.js" */
/** @typedef {{ type: string, value: any }} Value */

/** @type {WeakMap<Value, string>} */
const masks = new WeakMap();

/** @type {(plain: unknown) => Value} */
export const newValue = (plain) => new Environment().set("value", plain);

/** @type {(value: Value | undefined) => boolean} */
export const isString = (value) => value?.type == "StringValue";

/** @type {(value: Value) => Marked} */
const markedOf = (value) => ({ text: value.value, mask: masks.get(value) ?? marked(value.value, false).mask });

/** @type {(source: Marked) => Value} */
export const stringValue = ({ text, mask }) => {
  const value = newValue(text);
  masks.set(value, mask);
  return value;
};

/** @type {(items: Value[]) => Value} */
export const listValue = (items) => Object.assign(newValue([]), { value: items });

/** @type {(entries: [string, Value][]) => Value} */
const mappingValue = (entries) => Object.assign(newValue({}), { value: new Map(entries) });

/** @type {(data: unknown) => Value} */
export const fromCaller = (data) => {
  if (data instanceof Trusted) return stringValue(marked(data.text, true));
  if (Array.isArray(data)) return listValue(data.map(fromCaller));
  if (typeof data == "bigint") return newValue(Number(data));
  if (!data || typeof data != "object") return newValue(data);
  // A template only asks whether an image is there, so its pixels are not copied.
  if (ArrayBuffer.isView(data)) return newValue(`<${data.constructor.name}>`);
  const entries = Object.entries(data).filter(([, item]) => item !== undefined);
  return mappingValue(entries.map(([key, item]) => [key, fromCaller(item)]));
};

/**
 * A copy with each string, other than keys, replaced.
 * @type {(value: Value, replace: (source: Marked) => string) => Value}
 */
export const mapStrings = (value, replace) => {
  if (isString(value)) return newValue(replace(markedOf(value)));
  if (Array.isArray(value.value)) return listValue(value.value.map((item) => mapStrings(item, replace)));
  if (!(value.value instanceof Map)) return value;
  return mappingValue([...value.value].map(([key, item]) => [key, mapStrings(item, replace)]));
};

/** @type {Record<string, string>} */
const ESCAPES = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", " ": " " };

/** @type {(character: string) => string} */
const escape = (character) => {
  const hex = /** @type {number} */ (character.codePointAt(0)).toString(16);
  const [letter, digits] = hex.length <= 2 ? ["x", 2] : hex.length <= 4 ? ["u", 4] : ["U", 8];
  return ESCAPES[character] ?? `\\${letter}${hex.padStart(digits, "0")}`;
};

/**
 * Python's `repr`.
 * @type {(value: Value) => Marked}
 */
const represent = (value) => {
  if (!isString(value)) return print(value);
  const text = value.value.replace(/[\\\p{C}\p{Z}]/gu, escape);
  return marked(text.includes("'") && !text.includes('"') ? `"${text}"` : `'${text.replaceAll("'", "\\'")}'`, false);
};

/** @type {(open: string, items: Marked[], close: string) => Marked} */
const enclose = (open, items, close) =>
  join([marked(open, false), join(items, marked(", ", false)), marked(close, false)]);

/**
 * What Jinja prints for the value in Python. Left alone, the interpreter would print JSON.
 * @type {(value: Value) => Marked}
 */
export const print = (value) => {
  switch (value.type) {
    case "StringValue":
      return markedOf(value);
    case "UndefinedValue":
      return marked("", true);
    case "NullValue":
      return marked("None", true);
    case "BooleanValue":
      return marked(value.value ? "True" : "False", true);
    case "IntegerValue":
    case "FloatValue":
      return marked(`${value}`, true);
    case "ArrayValue":
      return enclose("[", value.value.map(represent), "]");
    case "TupleValue":
      return enclose("(", value.value.map(represent), ")");
    case "ObjectValue": {
      const items = [...value.value].map(([key, item]) => [represent(newValue(key)), represent(item)]);
      return enclose(
        "{",
        items.map((item) => join(item, marked(": ", false))),
        "}",
      );
    }
    default:
      return marked(`${value}`, false);
  }
};
