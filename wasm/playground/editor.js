// The text box. It holds the whole text, so selection, search and Undo are the browser's own.
// A box turns every line ending into LF, so the text's real ending is kept in a menu beside it.

import { find, replaceText } from "./dom.js";
import { counted } from "./figures.js";

/** @type {Record<string, string>} */
const ENDINGS = { LF: "\n", CRLF: "\r\n" };

export class Editor {
  #box = find("#text", HTMLTextAreaElement);
  #ending = find("#line-ending", HTMLSelectElement);
  #note = find("#text-note");
  /**
   * What is being pasted or dropped, as it was before the box changed it.
   * @type {string | undefined}
   */
  #arriving;
  /**
   * The ending of the texts on both sides of each paste that changed it, for Undo and Redo.
   * @type {Map<string, string>}
   */
  #endingsInHistory = new Map();

  /** @param {(offset?: number) => void} onChange Gets the place in the text that is now of interest. */
  constructor(onChange) {
    const box = this.#box;
    let before = box.value;
    box.onpaste = (event) => void (this.#arriving = event.clipboardData?.getData("text/plain"));
    box.ondrop = (event) => void (this.#arriving = event.dataTransfer?.getData("text/plain"));
    box.onkeydown = () => void (this.#arriving = undefined);
    box.onbeforeinput = ({ data }) => {
      if (data?.includes("\r")) this.#arriving = data;
    };
    box.oninput = (event) => {
      const arrived = this.#arriving;
      // Chromium reports one insertion again for each of its lines.
      if (!arrived && box.value == before) return;
      this.#arriving = undefined;
      this.#note.textContent = "";
      if (arrived) this.#adoptEnding(arrived, before);
      else if (/** @type {InputEvent} */ (event).inputType?.startsWith("history")) {
        this.#ending.value = this.#endingsInHistory.get(box.value) ?? this.#ending.value;
      }
      before = box.value;
      const caret = arrived ? box.selectionEnd - arrived.replaceAll("\r\n", "\n").length : box.selectionEnd;
      onChange(this.#withEndings(before.slice(0, Math.max(caret, 0))).length);
    };
    this.#ending.onchange = () => {
      this.#note.textContent = "";
      onChange();
    };
  }

  get text() {
    return this.#withEndings(this.#box.value);
  }

  /** @param {string} text */
  replace(text) {
    this.#arriving = text;
    replaceText(this.#box, text);
  }

  /** @param {string} text */
  #withEndings(text) {
    return text.replaceAll("\n", ENDINGS[this.#ending.value]);
  }

  /** @type {(arrived: string, before: string) => void} */
  #adoptEnding(arrived, before) {
    const endings = arrived.match(/\r\n?|\n/g);
    if (!endings) return;
    const { value } = this.#box;
    const previous = this.#ending.value;
    // Lines that were there already keep their ending.
    const isAlone = value.split("\n").length - 1 == endings.length;
    if (isAlone) this.#ending.value = endings[0] == ENDINGS.CRLF ? "CRLF" : "LF";
    const name = this.#ending.value;
    if (name != previous) this.#endingsInHistory.set(before, previous).set(value, name);
    const changed = endings.filter((ending) => ending != ENDINGS[name]).length;
    if (changed) {
      this.#note.textContent = `Changed ${counted(changed, "line ending")} to ${name}, since the box keeps one kind. The ids may differ from the original's.`;
    }
  }
}
