// A panel's tokens, a page at a time, with one that a click or the arrow keys select.

import { element, enable, find } from "./dom.js";
import { whole } from "./figures.js";
import { describeChip, drawTokens } from "./token-view.js";

/** @import { Encoding } from "./encoding.js" */
/** @import { Chip } from "./token-view.js" */
/** @typedef {number | "change"} Place An offset in the text, or wherever the text differs from the last. */

/** Drawing, not encoding, is what a long text would wait for. */
const PAGE_TOKENS = 500;

let selections = 0;

/**
 * The last token that starts before `offset`. Tokens that a template adds at the end start at 0, and are passed over.
 * @type {(encoding: Encoding, offset: number) => number}
 */
function tokenBefore({ ids, offsets }, offset) {
  let found = 0;
  for (let index = 0; index < ids.length && offsets[2 * index] < offset; index++) {
    if (offsets[2 * index + 1]) found = index;
  }
  return found;
}

/** @type {(before: string, after: string) => number | undefined} */
function endOfFirstChange(before, after) {
  if (before == after) return undefined;
  let offset = 0;
  while (before[offset] == after[offset]) offset++;
  return offset + 1;
}

export class TokenPages {
  #root;
  #list;
  /** @type {Encoding | undefined} */
  #encoding;
  /** It outlasts `clear`, as half-typed tools make a prompt come and go. */
  #text = "";
  #first = 0;
  /** @type {Chip[]} */
  #chips = [];
  /** @type {Chip | undefined} */
  #selected;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    this.#list = this.#part("tokens");
    this.#part("first").onclick = () => this.#reveal(0);
    this.#part("previous").onclick = () => this.#turn(-PAGE_TOKENS);
    this.#part("next").onclick = () => this.#turn(PAGE_TOKENS);
    this.#part("last").onclick = () => this.#reveal(Infinity);

    const position = find(".position", HTMLInputElement, root);
    this.#part("pager").onsubmit = (event) => event.preventDefault();
    // A phone's number pad may have no Enter, so leaving the field counts too.
    position.onchange = () => {
      const digits = position.value.replace(/[\s,._]/g, "");
      const isNumber = /^\d+$/.test(digits);
      position.ariaInvalid = `${!isNumber && digits != ""}`;
      if (!isNumber) return;
      this.#select(this.#reveal(Number(digits) - 1));
      position.value = "";
    };

    this.#list.onclick = (event) => this.#select(this.#chips.find(({ node }) => event.composedPath().includes(node)));
    this.#list.onkeydown = (event) => {
      const { first, last } = this.#selected ?? { first: this.#first + 1, last: this.#first };
      const backwards = this.#selected?.node.closest(".line")?.matches("[dir=rtl]");
      const [left, right] = backwards ? [last, first - 1] : [first - 1, last];
      const index = { ArrowLeft: left, ArrowRight: right, Home: 0, End: Infinity }[event.key];
      if (index === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.#select(this.#reveal(index));
    };
  }

  /**
   * Shows the page that holds `place`. Without one, it stays where it was.
   * @type {(encoding: Encoding, place?: Place) => void}
   */
  show(encoding, place) {
    const offset = place == "change" ? endOfFirstChange(this.#text, encoding.text) : place;
    this.#encoding = encoding;
    this.#text = encoding.text;
    const index = offset === undefined ? this.#first : tokenBefore(encoding, offset);
    this.#draw(this.#clamped(index));
    if (offset !== undefined) this.#reveal(index);
  }

  clear() {
    this.#encoding = this.#selected = undefined;
    this.#first = 0;
    this.#chips = [];
    this.#list.replaceChildren();
  }

  /** @param {number} index */
  #clamped(index) {
    return Math.max(0, Math.min(index, (this.#encoding?.ids.length ?? 0) - 1));
  }

  /** @param {number} distance */
  #turn(distance) {
    const first = this.#first + distance;
    if (first == this.#clamped(first)) this.#reveal(first);
  }

  /**
   * Brings a token into view, without moving the rest of the page. Gives its chip.
   * @param {number} wanted
   */
  #reveal(wanted) {
    const index = this.#clamped(wanted);
    if (index < this.#first || index >= this.#first + PAGE_TOKENS) this.#draw(index);
    const chip = this.#chips.find(({ last }) => index < last);
    if (!chip) return;
    const { offsetTop, offsetHeight } = chip.node;
    const list = this.#list;
    const least = offsetTop + 2 * offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, least), offsetTop - offsetHeight);
    return chip;
  }

  /** @param {number} index */
  #draw(index) {
    if (!this.#encoding) return;
    const count = this.#encoding.ids.length;
    const first = (this.#first = index - (index % PAGE_TOKENS));
    const last = Math.min(first + PAGE_TOKENS, count);
    const { lines, chips } = drawTokens(this.#encoding, first, last);
    this.#chips = chips;
    this.#list.replaceChildren(...lines);
    this.#select(undefined);
    this.#part("pager").hidden = this.#part("range").hidden = count <= PAGE_TOKENS;
    for (const name of ["first", "previous"]) enable(this.#part(name), first > 0);
    for (const name of ["next", "last"]) enable(this.#part(name), last < count);
    this.#part("range").textContent = `${whole(first + 1)}–${whole(last)} of ${whole(count)}`;
  }

  /** @param {Chip | undefined} chip */
  #select(chip) {
    this.#selected?.node.removeAttribute("aria-selected");
    this.#selected = chip;
    if (chip && this.#encoding) {
      chip.node.setAttribute("aria-selected", "true");
      this.#list.setAttribute("aria-activedescendant", (chip.node.id = `selected-${++selections}`));
      this.#part("details").replaceChildren(...describeChip(this.#encoding, chip));
    } else {
      this.#list.removeAttribute("aria-activedescendant");
      const hint = this.#chips.length ? "Select a token for its spelling and bytes." : "No tokens.";
      const details = this.#part("details");
      // A screen reader would repeat the hint at every key.
      if (details.textContent != hint) details.replaceChildren(element("span", "quiet", hint));
    }
  }

  /** @param {string} name */
  #part(name) {
    return find(`.${name}`, HTMLElement, this.#root);
  }
}
