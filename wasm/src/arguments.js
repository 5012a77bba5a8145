// WASM coerces whatever it is given (-1 wraps, 1.5 and "7" become integers), so arguments are checked here.

import * as abi from "./abi.js";
import { fail } from "./error.js";

/** @type {(name: string, wanted: string, value: unknown) => never} */
export const refuse = (name, wanted, value) =>
  fail(`${name} must be ${wanted}, not ${value === null || typeof value == "number" ? value : typeof value}`);

/** @type {(value: unknown, name?: string) => string} */
export const string = (value, name = "text") => (typeof value == "string" ? value : refuse(name, "a string", value));

/** @type {(value: unknown, name: string, least?: number) => number} */
export function integer(value, name, least = 0) {
  const number = typeof value == "bigint" ? Number(value) : value;
  if (typeof number == "number" && number >>> 0 == number && number >= least) return number;
  refuse(name, `an integer from ${least} to 2**32-1`, number);
}

/**
 * A copy, in which holes are `undefined`.
 * @type {<T>(value: readonly T[], name: string) => T[]}
 */
export const array = (value, name) => (Array.isArray(value) ? [...value] : refuse(name, "an array", value));

/** @type {(values: any, name?: string) => Uint32Array<ArrayBuffer>} */
export function integers(values, name = "ids") {
  if (values instanceof Uint32Array) return /** @type {any} */ (values);
  // Arrays and typed arrays have this method. Strings, sets and iterators don't.
  if (!values?.fill) refuse(name, "an array", values);
  const words = new Uint32Array(values.length);
  for (let index = 0; index < words.length; index++) words[index] = integer(values[index], name);
  return words;
}

/**
 * The value's index among the choices; 0 if it is absent.
 * @type {(options: any, name: string, choices: unknown[]) => number}
 */
export function choice(options, name, choices) {
  const index = choices.indexOf(options[name] ?? choices[0]);
  return index < 0 ? fail(`${name} must be one of ${JSON.stringify(choices)}`) : index;
}

/** @type {(options: any, name: string, usually?: boolean) => boolean} */
export function isOn(options, name, usually = false) {
  const value = options[name] ?? usually;
  return typeof value == "boolean" ? value : refuse(name, "true or false", value);
}

/**
 * A misspelt option would change the ids in silence.
 * @type {(options: any, known: string[], alsoKnown?: string[]) => void}
 */
export function checkNames(options, known, alsoKnown = []) {
  if (!options || typeof options != "object") refuse("options", "an object", options);
  for (const name in options) {
    if (!known.includes(name) && !alsoKnown.includes(name))
      fail(`unknown option ${name}; known: ${known.concat(alsoKnown)}`);
  }
}

const ENCODE_OPTIONS = ["addSpecialTokens", "splitSpecialTokens", "continuation"];

/**
 * `others` are the call's own options.
 * @type {(options: any, others: string[]) => number}
 */
export function encodeFlags(options, others) {
  checkNames(options, ENCODE_OPTIONS, others);
  let flags = abi.UNIT_UTF16;
  if (!isOn(options, "addSpecialTokens", true)) flags |= abi.NO_SPECIAL_TOKENS;
  if (isOn(options, "splitSpecialTokens")) flags |= abi.SPLIT_SPECIAL_TOKENS;
  if (isOn(options, "continuation")) flags |= abi.NO_SPECIAL_TOKENS | abi.NO_PREFIX_SPACE;
  return flags;
}

/** @type {typeof encodeFlags} */
export function decodeFlags(options, others) {
  checkNames(options, ["skipSpecialTokens", "skipUnknownIds"], others);
  let flags = 0;
  if (isOn(options, "skipSpecialTokens")) flags |= abi.SKIP_SPECIAL_TOKENS;
  if (isOn(options, "skipUnknownIds")) flags |= abi.SKIP_UNKNOWN_IDS;
  return flags;
}
