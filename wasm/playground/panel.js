// One tokenizer's card. Whatever it shows belongs to the tokenizer that its menu names.

import { enable, find, fromTemplate, messageOf } from "./dom.js";
import { counted, rounded, size, whole } from "./figures.js";
import { DownloadError } from "./measure.js";
import { showReply } from "./reply-view.js";
import { TokenPages } from "./token-pages.js";

/** @import { Message } from "./conversation.js" */
/** @import { Encoder } from "./encoding.js" */
/** @import { Entry } from "./library.js" */
/** @import { Model } from "./measure.js" */
/** @import { Place } from "./token-pages.js" */

/**
 * @typedef {object} Listeners
 * @property {() => void} onRetry
 * @property {(source: File[] | string, panel: Panel) => void} onOpen Gets picked files, or a Hub id.
 * @property {(message: Message) => void} onKeepReply
 */

const NO_MODEL = { vocabulary: "", download: "–", "download-note": "", load: "–", "load-note": "" };
const NO_RESULT = { count: "–", "count-note": "", speed: "–", "speed-note": "" };
const COPIED_MS = 2000;

export class Panel {
  root = fromTemplate("#panel");
  select = find("select", HTMLSelectElement, this.root);
  #onKeepReply;
  #pages = new TokenPages(this.root);
  /**
   * The entry whose figures are on show.
   * @type {Entry | undefined}
   */
  #entry;
  /** @type {Uint32Array | undefined} */
  #ids;
  /** Counts changes, so that slow work can tell that it is no longer wanted. */
  #version = 0;

  /**
   * @param {string} label
   * @param {Listeners} listeners
   */
  constructor(label, { onRetry, onOpen, onKeepReply }) {
    this.#onKeepReply = onKeepReply;
    this.root.setAttribute("aria-label", label);
    for (const [button, input] of Object.entries({ open: ".files", "open-folder": ".folder" })) {
      const picker = find(input, HTMLInputElement, this.root);
      this.#part(button).onclick = () => picker.click();
      picker.onchange = () => {
        onOpen([...(picker.files ?? [])], this);
        // Otherwise, choosing the same file again would be no change.
        picker.value = "";
      };
    }
    this.#part("hub").onsubmit = (event) => {
      event.preventDefault();
      onOpen(find(".hub input", HTMLInputElement, this.root).value.trim(), this);
    };
    this.#part("copy").onclick = () => this.#copy();
    this.#part("retry").onclick = () => {
      // The button is about to go, and would take the focus with it.
      this.select.focus();
      onRetry();
    };
  }

  /** @type {(entry: Entry, encode: Encoder, place?: Place) => Promise<void>} */
  async show(entry, encode, place) {
    if (entry == this.#entry) this.outdate();
    else this.showLoading(entry.name);
    const version = this.#version;
    const isStale = () => version != this.#version;
    let model;
    try {
      model = await entry.open();
      if (isStale()) return;
      this.#entry = entry;
      this.#writeModel(model);
      this.#offer(entry.converted);
      const encoding = await encode(model.tokenizer);
      if (isStale()) return;
      this.#setState("ready");
      this.#ids = encoding.ids;
      this.#write({ count: whole(encoding.ids.length), "count-note": encoding.note, speed: "…", copy: "Copy ids" });
      enable(this.#part("copy"), encoding.ids.length > 0);
      this.#pages.show(encoding, place);
      showReply(this.#part("reply"), encoding.readReply, this.#onKeepReply);
      const [speed, note] = await encoding.speed(isStale);
      if (!isStale()) this.#write({ speed, "speed-note": note });
    } catch (error) {
      if (isStale()) return;
      if (!model) this.showFailure(entry.name, error);
      else this.#setState(error instanceof DownloadError ? "failed" : "refused", messageOf(error));
    }
  }

  /** The input has changed, and its tokens are yet to come. */
  outdate() {
    this.#version++;
    this.#ids = undefined;
    this.root.ariaBusy = "true";
    enable(this.#part("copy"), false);
  }

  /** @param {string} name */
  showLoading(name) {
    this.forget();
    this.#setState("loading", `Loading ${name}…`);
  }

  /** @type {(name: string, error: unknown) => void} */
  showFailure(name, error) {
    this.forget();
    this.#setState("failed", `Could not load ${name}: ${messageOf(error)}`);
  }

  showEmpty() {
    this.forget();
    this.#setState("refused", "Open a tokenizer to see its tokens.");
  }

  /** What is on show must not stand in while the next result is on its way. */
  forget() {
    this.outdate();
    this.#entry = undefined;
    this.#write(NO_MODEL);
    this.#offer(undefined);
  }

  /** @param {Entry["converted"]} file */
  #offer(file) {
    Object.assign(this.#part("save"), { hidden: !file }, file && { href: file.url, download: file.name });
  }

  /** @type {(state: "loading" | "failed" | "refused" | "ready", message?: string) => void} */
  #setState(state, message = "") {
    this.root.dataset.state = state;
    this.root.ariaBusy = "false";
    this.#part("result").hidden = state != "ready";
    this.#part("retry").hidden = state != "failed";
    this.#write({ message });
    if (state == "ready") return;
    this.#write(NO_RESULT);
    this.#pages.clear();
  }

  /** @param {Model} model */
  #writeModel({ tokenizer, loadMs, gzipBytes, runtime }) {
    this.#write({
      vocabulary: counted(tokenizer.vocabSize, "id"),
      download: size(gzipBytes + runtime.gzipBytes),
      "download-note": `gzip, with ${size(runtime.gzipBytes)} of WASM`,
      load: `${rounded(loadMs)} ms`,
      "load-note": "bytes to ready",
    });
  }

  async #copy() {
    if (!this.#ids?.length) return;
    try {
      await navigator.clipboard.writeText(`[${this.#ids.join(", ")}]`);
      this.#write({ copy: "Copied" });
    } catch {
      this.#write({ copy: "The browser refused to copy" });
    }
    setTimeout(() => this.#write({ copy: "Copy ids" }), COPIED_MS);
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
