// Draws tokens as coloured chips of the text that they came from, with their ids beneath.

import { element } from "./dom.js";

/** @import { Tokenizer } from "../types/core.js" */
/** @typedef {{ tokenizer: Tokenizer, text: string, ids: Uint32Array, offsets: Uint32Array }} Encoding */

const HUES = [250, 155, 42, 340, 200];
const CHIP_LENGTH_MAX = 200;
/** Joiners and variation selectors are left to do their work, unless they begin the chip. */
const INVISIBLE = /^\p{DI}|[\p{Cc}\p{Bidi_Control}\u00ad\u200b\u2060\ufeff]/gu;

/** @type {(character: string) => string} */
function standIn(character) {
  if (character == "\n") return "↵";
  if (character == "\t") return "⇥";
  const code = /** @type {number} */ (character.codePointAt(0));
  return code < 32 ? String.fromCharCode(0x2400 + code) : `‹${code.toString(16).toUpperCase().padStart(4, "0")}›`;
}

/** @type {(text: string) => string} */
const visible = (text) =>
  (text.length > CHIP_LENGTH_MAX ? `${text.slice(0, CHIP_LENGTH_MAX)}…` : text).replace(INVISIBLE, standIn);

/** @type {(text: string) => HTMLElement} */
function label(text) {
  const span = element("span", "label");
  span.append(...text.split(/( +)/).map((run, index) => (index % 2 ? element("i", "spaces", run) : run)));
  return span;
}

/**
 * The lines that show the tokens from `first` up to `last`. Tokens that share a character share a chip.
 * @type {(encoding: Encoding, first: number, last: number) => HTMLElement[]}
 */
export function drawTokens({ tokenizer, text, ids, offsets }, first, last) {
  const newLine = () => Object.assign(element("div", "line"), { dir: "auto" });
  const lines = [newLine()];
  /** @type {(piece: HTMLElement, source: string) => void} */
  const add = (piece, source) => {
    lines[lines.length - 1].append(piece);
    if (source.includes("\n")) lines.push(newLine());
  };

  let shownEnd = first ? offsets[2 * first] : 0;
  for (let index = first, chips = 0; index < last; chips++) {
    const chipFirst = index;
    const start = offsets[2 * index];
    let end = offsets[2 * index + 1];
    for (index++; index < last && offsets[2 * index] < end && offsets[2 * index + 1] > start; index++) {
      end = Math.max(end, offsets[2 * index + 1]);
    }
    // Text that no token covers, such as the spaces that BERT drops.
    const gap = text.slice(shownEnd, start);
    if (gap) add(element("span", "gap", visible(gap)), gap);
    shownEnd = Math.max(shownEnd, end);

    const chipIds = [...ids.subarray(chipFirst, index)];
    const names = visible(chipIds.map((id) => tokenizer.idToToken(id)).join(" "));
    const source = text.slice(start, end);
    const chip = Object.assign(element("span", source ? "token" : "token added"), { title: names });
    chip.classList.toggle("unknown", chipIds[0] === tokenizer.unkTokenId && source != tokenizer.idToToken(chipIds[0]));
    chip.style.setProperty("--hue", `${HUES[chips % HUES.length]}`);
    chip.append(label(visible(source) || names), element("small", "", chipIds.join(" ")));
    add(chip, source);
  }
  return lines;
}
