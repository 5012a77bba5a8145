// Text that knows which of its characters are trusted, and Python's string methods on it.

import { Trusted } from "../parts.js";

/**
 * `mask` has a "1" for each trusted UTF-16 unit of `text`, and a "0" for each other.
 * @typedef {{ text: string, mask: string }} Marked
 */

/** What Python's `str.isspace` accepts. JavaScript's `trim` has another list. */
const WHITESPACE =
  "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a" +
  "\u2028\u2029\u202f\u205f\u3000";

/** @type {(text: string, trusted: boolean) => Marked} */
export const marked = (text, trusted) => ({ text, mask: (trusted ? "1" : "0").repeat(text.length) });

/** @type {(source: Marked) => boolean} */
export const isTrusted = ({ mask }) => !mask.includes("0");

/** @type {(source: Marked, start: number, end?: number) => Marked} */
export const slice = ({ text, mask }, start, end) => ({ text: text.slice(start, end), mask: mask.slice(start, end) });

/** @type {(pieces: Marked[], separator?: Marked) => Marked} */
export const join = (pieces, separator = marked("", true)) => ({
  text: pieces.map((piece) => piece.text).join(separator.text),
  mask: pieces.map((piece) => piece.mask).join(separator.mask),
});

/** @type {(source: Marked) => Marked[]} */
export const characters = (source) => {
  let end = 0;
  return Array.from(source.text, ({ length }) => slice(source, end, (end += length)));
};

/** @type {(source: Marked, left: boolean, right: boolean, unwanted?: string) => Marked} */
export const strip = (source, left, right, unwanted = WHITESPACE) => {
  const { text } = source;
  const choices = [...unwanted];
  let start = 0;
  let end = text.length;
  for (let found; left && (found = choices.find((choice) => text.startsWith(choice, start)));) start += found.length;
  for (let found; right && end > start && (found = choices.find((choice) => text.endsWith(choice, end)));) {
    end -= found.length;
  }
  return slice(source, start, end);
};

/**
 * Splits at the first `count` separators, or at all if that is negative. No separator means runs of whitespace.
 * @type {(source: Marked, separator: string | undefined, count: number) => Marked[]}
 */
export const split = (source, separator, count) => {
  const pieces = [];
  if (separator === undefined) {
    for (const { 0: word, index } of source.text.matchAll(new RegExp(`[^${WHITESPACE}]+`, "g"))) {
      if (pieces.length == count) return [...pieces, slice(source, index)];
      pieces.push(slice(source, index, index + word.length));
    }
    return pieces;
  }
  let start = 0;
  for (let end; pieces.length != count && (end = source.text.indexOf(separator, start)) >= 0;) {
    pieces.push(slice(source, start, end));
    start = end + separator.length;
  }
  return [...pieces, slice(source, start)];
};

/**
 * The argument of `encodeParts`.
 * @type {(source: Marked) => (string | Trusted)[]}
 */
export const toParts = ({ text, mask }) =>
  Array.from(mask.matchAll(/0+|1+/g), ({ 0: run, index }) => {
    const piece = text.slice(index, index + run.length);
    return run[0] == "1" ? new Trusted(piece) : piece;
  });
