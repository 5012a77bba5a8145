// The tokenizers on offer: those that the site lists, and those that a person opened.

import { download, openModel, openRuntime } from "./measure.js";

/** @import { Model } from "./measure.js" */
/** @typedef {{ name: string, open: () => Promise<Model> }} Entry */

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

  /** @param {File} file */
  async addFile(file) {
    const model = await openModel(file, await runtime());
    return this.#add(file.name, async () => model);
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
