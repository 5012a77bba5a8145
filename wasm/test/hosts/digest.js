// What every host computes. tests/web/hosts.py does the same with the native library, and writes inputs.js.

import { NAMES, TEXTS } from "./inputs.js";

const mix = (hash, number) => Math.imul(hash ^ number, 16777619) >>> 0;
const mixAll = (hash, numbers) => numbers.reduce(mix, mix(hash, numbers.length));
const codePoints = (text) => Array.from(text, (character) => character.codePointAt(0));

/** `open` gives the tokenizer of a name, or a promise of it. */
export async function digests(open) {
  const result = {};
  for (const name of NAMES) {
    const tok = await open(name);
    const encoded = TEXTS.map((text) => tok.encode(text));
    result[name] = {
      ids: encoded.reduce(mixAll, 0),
      decoded: encoded.map((ids) => codePoints(tok.decode(ids))).reduce(mixAll, 0),
    };
  }
  return JSON.stringify(result);
}
