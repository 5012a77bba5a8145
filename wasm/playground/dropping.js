// Sorts what a person drops or picks into .tok files, and sources for the converter.

/**
 * @typedef {{ path: string, file: File }} Located
 * @typedef {File | Located[] | string} Source A .tok, the files of one model, or a Hub id.
 */

/** A model's folder has a few dozen files, and its weights may be some hundreds more. */
const FILE_COUNT_MAX = 5000;

/** @type {(source: Source) => string} */
export function nameOf(source) {
  if (typeof source == "string") return source;
  return Array.isArray(source) ? [...new Set(source.map(({ path }) => path.split("/")[0]))].join(", ") : source.name;
}

/** @type {(file: File) => Promise<boolean>} */
const isTok = async (file) => /\.tok(\.gz)?$/i.test(file.name) || (await file.slice(0, 4).text()) == "DTOK";

/**
 * Each .tok, GGUF and folder stands alone. The other files belong to one model, such as tokenizer.json and its config.
 * @type {(files: Located[]) => Promise<Source[]>}
 */
export async function sourcesOf(files) {
  /** @type {Map<unknown, File | Located[]>} */
  const sources = new Map();
  for (const located of files) {
    const { path, file } = located;
    const folder = path.slice(0, path.indexOf("/") + 1);
    const key = folder || (/\.gguf$/i.test(path) ? file : "");
    const group = sources.get(key);
    if (!folder && (await isTok(file))) sources.set(file, file);
    else if (Array.isArray(group)) group.push(located);
    else sources.set(key, [located]);
  }
  return [...sources.values()];
}

/** @type {(files: Iterable<File>) => Located[]} */
export const pickedFiles = (files) => [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

/**
 * It must be called during the event, after which the browser empties `transfer`.
 * @type {(transfer: DataTransfer) => Promise<Located[]>}
 */
export async function droppedFiles(transfer) {
  const items = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  /** @type {Located[]} */
  const found = [];
  for (const { entry, file } of items) {
    if (entry?.isDirectory) await walk(entry, found);
    else if (file) found.push({ path: file.name, file });
  }
  return found;
}

/** @type {(entry: FileSystemEntry, found: Located[]) => Promise<void>} */
async function walk(entry, found) {
  if (found.length > FILE_COUNT_MAX) throw new Error("the folder has too many files: drop one model's own folder");
  if (entry.isFile) {
    const file = await new Promise((...settle) => /** @type {FileSystemFileEntry} */ (entry).file(...settle));
    return void found.push({ path: entry.fullPath.slice(1), file });
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  // A reader gives a hundred entries at a time.
  for (let some; (some = await new Promise((...settle) => reader.readEntries(...settle))).length;) {
    for (const child of some) if (!child.name.startsWith(".")) await walk(child, found);
  }
}
