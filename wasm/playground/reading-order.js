// A browser orders text by its letters, but takes a chip for a neutral box. Invisible marks around each chip give it
// the direction of its text, and the browser's own algorithm does the rest.

/** @typedef {{ node: HTMLElement, text: string }} Piece */

const MARKS = { ltr: "\u200e", rtl: "\u200f" };
const ISOLATE_LTR = "\u2066";
const END_ISOLATE = "\u2069";
/** The blocks that Unicode sets aside for right-to-left scripts. */
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** @type {(text: string) => "ltr" | "rtl" | undefined} */
function directionOf(text) {
  const letter = text.match(/\p{L}/u)?.[0];
  return letter ? (RIGHT_TO_LEFT.test(letter) ? "rtl" : "ltr") : undefined;
}

/**
 * Fills a line. A piece that must not sway the direction, such as a control token, has no text.
 * @type {(line: HTMLElement, pieces: Piece[]) => void}
 */
export function appendInReadingOrder(line, pieces) {
  const directions = pieces.map(({ text }) => directionOf(text));
  if (!directions.includes("rtl")) return line.append(...pieces.map(({ node }) => node));

  const isDigits = (/** @type {number} */ index) => !directions[index] && /\p{Nd}/u.test(pieces[index]?.text ?? "");
  const inNumber = (/** @type {number} */ index) =>
    isDigits(index) || (/^[.,:/]$/.test(pieces[index]?.text ?? "") && isDigits(index - 1) && isDigits(index + 1));

  let current = (line.dir = directions.find(Boolean) ?? "ltr");
  for (const [index, { node }] of pieces.entries()) {
    node.dir = current = directions[index] ?? current;
    const mark = MARKS[current];
    if (directions[index]) line.append(mark, node, mark);
    else if (!inNumber(index)) line.append(node);
    else {
      // A number runs from left to right, but takes its place among the words before it.
      node.dir = "ltr";
      line.append(inNumber(index - 1) ? "" : mark + ISOLATE_LTR, node, inNumber(index + 1) ? "" : END_ISOLATE + mark);
    }
  }
}
