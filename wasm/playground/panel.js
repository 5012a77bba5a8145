// One tokenizer's card: its figures, and a page of its tokens.

import { find } from "./dom.js";
import { rounded, size, whole } from "./figures.js";
import { timeBestPass, timeOnePass } from "./measure.js";
import { drawTokens } from "./token-view.js";

/** @import { Model } from "./measure.js" */
/** @typedef {{ text: string, sizeBytes: number, addSpecialTokens: boolean }} Input */

/** Drawing, not encoding, is what a long text would wait for. */
const PAGE_TOKENS = 500;
const ONE_PASS_BYTES_MIN = 50_000;

export class Panel {
  root = /** @type {HTMLElement} */ (
    find(".panel", HTMLElement, find("#panel", HTMLTemplateElement).content).cloneNode(true)
  );
  select = find("select", HTMLSelectElement, this.root);
  picker = find("input", HTMLInputElement, this.root);
  /** @type {import("./token-view.js").Encoding | undefined} */
  #encoding;
  #first = 0;

  /** @param {string} label */
  constructor(label) {
    this.root.setAttribute("aria-label", label);
    this.#part("open").onclick = () => this.picker.click();
    this.#part("previous").onclick = () => this.#turn(-PAGE_TOKENS);
    this.#part("next").onclick = () => this.#turn(PAGE_TOKENS);
    this.#part("copy").onclick = () => this.#copy();
  }

  /** @type {(model: Model, input: Input) => void} */
  show({ tokenizer, loadMs, gzipBytes, runtime }, { text, sizeBytes, addSpecialTokens }) {
    this.#write({
      vocabulary: `${whole(tokenizer.vocabSize)} ids`,
      download: size(gzipBytes + runtime.gzipBytes),
      "download-note": `gzip, with ${size(runtime.gzipBytes)} of WASM`,
      load: `${rounded(loadMs)} ms`,
    });
    try {
      const options = { addSpecialTokens };
      // Timed first, while the word cache has not seen this text.
      const passMs = sizeBytes >= ONE_PASS_BYTES_MIN ? timeOnePass(tokenizer, text, options) : undefined;
      const encoding = (this.#encoding = { tokenizer, text, ...tokenizer.encodeWithOffsets(text, options) });
      const { ids } = encoding;
      this.#write({
        count: whole(ids.length),
        "count-note": text && ids.length ? `${rounded(sizeBytes / ids.length)} bytes each` : "",
      });
      if (!text) this.#write({ speed: "–", "speed-note": "" });
      else if (passMs) this.#writeSpeed(sizeBytes, passMs, `one pass, ${rounded(passMs)} ms`);
      else {
        const isStale = () => this.#encoding != encoding;
        timeBestPass(tokenizer, text, options, isStale).then((bestMs) => {
          if (!isStale()) this.#writeSpeed(sizeBytes, bestMs, "repeated, so warm");
        });
      }
      if (this.#first >= ids.length) this.#first = 0;
      this.#draw();
    } catch (error) {
      this.fail(error);
    }
  }

  /** @param {unknown} error */
  fail(error) {
    this.#encoding = undefined;
    const tokens = error instanceof Error ? error.message : `${error}`;
    this.#write({ count: "–", "count-note": "", speed: "–", "speed-note": "", tokens });
    this.#part("tokens").classList.add("failed");
    this.#part("pager").hidden = true;
  }

  #draw() {
    if (!this.#encoding) return;
    const count = this.#encoding.ids.length;
    const last = Math.min(this.#first + PAGE_TOKENS, count);
    this.#part("tokens").classList.remove("failed");
    this.#part("tokens").replaceChildren(...drawTokens(this.#encoding, this.#first, last));
    this.#part("pager").hidden = count <= PAGE_TOKENS;
    // A disabled button would drop the keyboard's focus.
    this.#part("previous").setAttribute("aria-disabled", `${this.#first == 0}`);
    this.#part("next").setAttribute("aria-disabled", `${last == count}`);
    this.#write({ range: `${whole(this.#first + 1)}–${whole(last)} of ${whole(count)}`, copy: "Copy ids" });
  }

  /** @param {number} distance */
  #turn(distance) {
    const first = this.#first + distance;
    if (first < 0 || first >= (this.#encoding?.ids.length ?? 0)) return;
    this.#first = first;
    this.#draw();
    this.#part("tokens").scrollTop = 0;
  }

  async #copy() {
    try {
      await navigator.clipboard.writeText(`[${this.#encoding?.ids.join(", ") ?? ""}]`);
      this.#write({ copy: "Copied" });
    } catch {
      this.#write({ copy: "The browser refused to copy" });
    }
  }

  /** @type {(sizeBytes: number, passMs: number, note: string) => void} */
  #writeSpeed(sizeBytes, passMs, note) {
    this.#write({ speed: `${rounded(sizeBytes / passMs / 1e3)} MB/s`, "speed-note": note });
  }

  /** @param {string} name */
  #part(name) {
    return find(`.${name}`, HTMLElement, this.root);
  }

  /** @param {Record<string, string>} texts */
  #write(texts) {
    for (const [name, text] of Object.entries(texts)) this.#part(name).textContent = text;
  }
}
