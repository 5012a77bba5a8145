// Draws tokens as coloured chips of the text that they came from, with their ids beneath.

import { element } from "./dom.js";
import { whole } from "./figures.js";
import { appendInReadingOrder } from "./reading-order.js";

/** @import { Encoding, Kind } from "./encoding.js" */
/** @import { Piece } from "./reading-order.js" */
/** @typedef {{ node: HTMLElement, first: number, last: number }} Chip The tokens from `first` up to `last`. */

const HUES = [250, 155, 42, 340, 200];
const CHIP_LENGTH_MAX = 200;
/**
 * A chip with tokens of several kinds is drawn as the first of these.
 * @type {Record<Kind, string>}
 */
const KIND_NAMES = {
  unknown: "unknown",
  control: "control token",
  added: "added, not in the text",
  text: "",
  template: "the template's text",
};
const KINDS = /** @type {Kind[]} */ (Object.keys(KIND_NAMES));
/** Joiners and variation selectors are left to do their work, unless they begin the chip. */
const INVISIBLE = /^\p{DI}|[\p{Cc}\p{Bidi_Control}\u00ad\u200b\u2060\ufeff]/gu;

/** @type {(character: string) => string} */
function standIn(character) {
  if (character == "\n") return "↵";
  if (character == "\r") return "‹CR›";
  if (character == "\t") return "⇥";
  const code = /** @type {number} */ (character.codePointAt(0));
  return `‹${code.toString(16).toUpperCase().padStart(4, "0")}›`;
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
 * @type {(encoding: Encoding, first: number, last: number) => { lines: HTMLElement[], chips: Chip[] }}
 */
export function drawTokens({ tokenizer, text, ids, offsets, kindAt }, first, last) {
  /** @type {Chip[]} */
  const chips = [];
  /** @type {Piece[][]} */
  const rows = [[]];
  /** @type {(piece: Piece, source: string) => void} */
  const add = (piece, source) => {
    rows[rows.length - 1].push(piece);
    if (source.includes("\n")) rows.push([]);
  };
  /**
   * Text that no token covers, such as the spaces that BERT drops.
   * @param {string} gap
   */
  const addGap = (gap) => {
    if (gap) add({ node: Object.assign(element("span", "gap", visible(gap)), { ariaHidden: "true" }), text: "" }, gap);
  };

  let shownEnd = first ? offsets[2 * first] : 0;
  for (let index = first; index < last;) {
    const chipFirst = index;
    const start = offsets[2 * index];
    let end = offsets[2 * index + 1];
    const kinds = [kindAt(index)];
    for (index++; index < last && offsets[2 * index] < end && offsets[2 * index + 1] > start; index++) {
      end = Math.max(end, offsets[2 * index + 1]);
      kinds.push(kindAt(index));
    }
    addGap(text.slice(shownEnd, start));
    shownEnd = Math.max(shownEnd, end);

    const chipIds = [...ids.subarray(chipFirst, index)];
    const source = text.slice(start, end);
    const shown = visible(source || chipIds.map((id) => tokenizer.idToToken(id)).join(" "));
    const kind = KINDS.find((kind) => kinds.includes(kind)) ?? "text";
    const node = element("span", `token ${kind}`);
    node.setAttribute("role", "option");
    node.setAttribute("aria-label", [shown, chipIds.join(" "), KIND_NAMES[kind]].filter(Boolean).join(", "));
    node.style.setProperty("--hue", `${HUES[chips.length % HUES.length]}`);
    node.append(label(shown), element("small", "", chipIds.join(" ")));
    chips.push({ node, first: chipFirst, last: index });
    add({ node, text: kind == "control" ? "" : source }, source);
  }
  if (last == ids.length) addGap(text.slice(shownEnd));

  const lines = rows.map((pieces) => {
    const line = element("div", "line");
    appendInReadingOrder(line, pieces);
    return line;
  });
  return { lines, chips };
}

/**
 * A row for each of the chip's tokens: its place, its id, its spelling in the vocabulary and its bytes.
 * @type {(encoding: Encoding, chip: Chip) => HTMLElement[]}
 */
export const describeChip = ({ tokenizer, ids, kindAt }, { first, last }) =>
  Array.from(ids.subarray(first, last), (id, index) => {
    const bytes = Array.from(tokenizer.tokenBytes(id), (byte) => byte.toString(16).padStart(2, "0"));
    const facts = {
      token: whole(first + index + 1),
      id: `${id}`,
      spelling: visible(tokenizer.idToToken(id) ?? ""),
      bytes: bytes.join(" "),
      kind: KIND_NAMES[kindAt(first + index)],
    };
    const row = element("dl", "");
    for (const [name, value] of Object.entries(facts).filter(([, value]) => value)) {
      row
        .appendChild(element("div", ""))
        .append(element("dt", "", name), element("dd", name == "token" ? "" : name, value));
    }
    return row;
  });
