// The tokenizers on offer: those that the site lists, and those that a person opened.

import { nameOf } from "./dropping.js";
import { download, openModel, openRuntime } from "./measure.js";

/** @import { Model } from "./measure.js" */
/** @import { Source } from "./dropping.js" */
/** @typedef {{ name: string, open: () => Promise<Model>, converted?: { name: string, url: string } }} Entry */

/**
 * Runs `start` once, or again after it has failed.
 * @type {<T>(start: () => Promise<T>) => () => Promise<T>}
 */
export function untilSuccess(start) {
  /** @type {ReturnType<typeof start> | undefined} */
  let attempt;
  return () =>
    (attempt ??= start().catch((error) => {
      attempt = undefined;
      throw error;
    }));
}

const runtime = untilSuccess(async () => openRuntime(await download("dottok.wasm")));

export class Library {
  /** @type {Entry[]} */
  entries = [];

  /** Adds the site's tokenizers. Each is downloaded when it is first shown. */
  addListed = untilSuccess(async () => {
    /** @type {{ name: string, url: string }[]} */
    const listed = JSON.parse(await (await download("tokenizers.json")).text());
    return listed.map(({ name, url }) =>
      this.#add(
        name,
        untilSuccess(async () => openModel(...(await Promise.all([download(url), runtime()])))),
      ),
    );
  });

  /**
   * Gives nothing if its conversion is cancelled.
   * @param {Source} source
   */
  async addSource(source) {
    const file =
      source instanceof File ? source : await (await import("./converting.js")).convert(source, nameOf(source));
    if (!file) return undefined;
    const model = await openModel(file, await runtime());
    const entry = this.#add(file.name, async () => model);
    if (file != source) entry.converted = { name: file.name, url: URL.createObjectURL(file) };
    return entry;
  }

  /** @type {(fileName: string, open: Entry["open"]) => Entry} */
  #add(fileName, open) {
    const stem = fileName.replace(/\.tok(\.gz)?$/i, "");
    const entry = { name: stem, open };
    for (let copy = 2; this.entries.some(({ name }) => name == entry.name); copy++) entry.name = `${stem} (${copy})`;
    this.entries.push(entry);
    return entry;
  }
}
