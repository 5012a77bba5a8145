// The text box. A browser takes seconds to lay out a megabyte in one, so the end of a long text is kept out of it.

import { find } from "./dom.js";
import { whole } from "./figures.js";

const SHOWN_LENGTH_MAX = 20_000;

export class Editor {
  #box = find("#text", HTMLTextAreaElement);
  /** The text that follows the box's. */
  #rest = "";

  /** @param {() => void} onChange */
  constructor(onChange) {
    const box = this.#box;
    box.oninput = onChange;
    box.onbeforeinput = (event) => {
      // A person who selects all means the rest too.
      if (this.#selectsAll()) this.#setRest("");
      if (!event.cancelable || !event.data || event.data.length <= SHOWN_LENGTH_MAX) return;
      event.preventDefault();
      this.text = box.value.slice(0, box.selectionStart) + event.data + this.text.slice(box.selectionEnd);
      onChange();
    };
    box.oncopy = box.oncut = (event) => {
      if (!this.#rest || !this.#selectsAll()) return;
      event.preventDefault();
      event.clipboardData?.setData("text/plain", this.text);
      if (event.type != "cut") return;
      this.text = "";
      onChange();
    };
    find("#rest button").onclick = () => {
      this.text = "";
      box.focus();
      onChange();
    };
  }

  get text() {
    return this.#box.value + this.#rest;
  }

  set text(text) {
    // The box would do this to its own part.
    text = text.replace(/\r\n?/g, "\n");
    const splitsPair = (text.codePointAt(SHOWN_LENGTH_MAX - 1) ?? 0) > 0xffff;
    const shownLength = SHOWN_LENGTH_MAX + Number(splitsPair);
    this.#box.value = text.slice(0, shownLength);
    this.#setRest(text.slice(shownLength));
  }

  #selectsAll() {
    return this.#box.selectionStart == 0 && this.#box.selectionEnd == this.#box.textLength;
  }

  /** @param {string} rest */
  #setRest(rest) {
    this.#rest = rest;
    find("#rest").hidden = !rest;
    find("#rest span").textContent = `${whole(rest.length)} more characters follow. They are tokenized too.`;
  }
}
