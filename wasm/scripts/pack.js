// The inverse of src/unpack.js.

import { ESCAPES_FROM } from "../src/unpack.js";

/** Printable ASCII, less what a string literal or an inline <script> would have to escape. */
const CHARACTERS = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index)).filter(
  (character) => !"\"'`\\<".includes(character),
);
const SINGLES = CHARACTERS.filter((character) => character.charCodeAt(0) < ESCAPES_FROM);
const ESCAPES = CHARACTERS.slice(SINGLES.length);
const SPELLINGS = [...SINGLES, ...ESCAPES.flatMap((escape) => CHARACTERS.map((character) => escape + character))];

/** @type {(bytes: Uint8Array) => string} */
export function pack(bytes) {
  const counts = new Uint32Array(256);
  for (const byte of bytes) counts[byte]++;
  /** @type {string[]} */
  const spellingOf = [];
  [...counts.keys()]
    .sort((a, b) => counts[b] - counts[a])
    .forEach((byte, rank) => (spellingOf[byte] = SPELLINGS[rank]));
  return spellingOf.join("") + Array.from(bytes, (byte) => spellingOf[byte]).join("");
}
