// WASM coerces whatever it is given (-1 wraps, 1.5 and "7" become integers), so arguments are checked here.

import {
  NO_PREFIX_SPACE,
  NO_SPECIAL_TOKENS,
  SKIP_SPECIAL_TOKENS,
  SKIP_UNKNOWN_IDS,
  SPLIT_SPECIAL_TOKENS,
  UNIT_UTF16,
} from "./abi.js";
import { fail } from "./error.js";

/** @type {(name: string, wanted: string, value: unknown) => never} */
export const refuse = (name, wanted, value) =>
  fail(`${name} must be ${wanted}, not ${value === null || typeof value == "number" ? value : typeof value}`);

/** @type {(value: unknown, name?: string) => string} */
export const string = (value, name = "text") => (typeof value == "string" ? value : refuse(name, "a string", value));

/** @type {(value: unknown, name: string, least?: number) => number} */
export const integer = (value, name, least = 0) => {
  const number = typeof value == "bigint" ? Number(value) : value;
  return typeof number == "number" && number >>> 0 == number && number >= least
    ? number
    : refuse(name, `an integer from ${least} to 2**32-1`, number);
};

/** @type {<T>(value: readonly T[], name: string) => readonly T[]} */
export const array = (value, name) => (Array.isArray(value) ? [...value] : refuse(name, "an array", value));

/** @type {(values: any, name?: string) => Uint32Array} */
export const integers = (values, name = "ids") => {
  if (values instanceof Uint32Array) return values;
  // Arrays and typed arrays have this method. Strings, sets and iterators don't.
  if (!values?.fill) refuse(name, "an array", values);
  return new Uint32Array(values.length).map((_, index) => integer(values[index], name));
};

/**
 * The value's index among the choices; 0 if it is absent.
 * @type {(options: any, name: string, choices?: unknown[]) => number}
 */
export const choice = (options, name, choices = [false, true]) => {
  const index = choices.indexOf(options[name] ?? choices[0]);
  return index < 0 ? fail(`${name} must be one of ${JSON.stringify(choices)}`) : index;
};

/**
 * The core's flags for these options. An unknown name is refused, because a misspelt option would change the ids.
 * @type {(options: any, known: string[]) => number}
 */
export const flagsOf = (options = {}, known) => {
  if (Object(options) !== options) refuse("options", "an object", options);
  for (const name in options) if (!known.includes(name)) fail(`unknown option ${name}; known: ${known}`);
  return (
    ((choice(options, "addSpecialTokens", [true, false]) * NO_SPECIAL_TOKENS) |
      (choice(options, "continuation") * (NO_SPECIAL_TOKENS + NO_PREFIX_SPACE))) +
    choice(options, "splitSpecialTokens") * SPLIT_SPECIAL_TOKENS +
    choice(options, "skipSpecialTokens") * SKIP_SPECIAL_TOKENS +
    choice(options, "skipUnknownIds") * SKIP_UNKNOWN_IDS +
    UNIT_UTF16
  );
};
