// What may be imported, and the fields of package.json that lead each host to its form. A test keeps ours equal to these.

/** @typedef {{ source: string, types: string, hasModule: boolean }} Entry Paths in src/ and types/. */

const CHAT = { source: "chat/index.js", types: "chat.d.ts", hasModule: true };

/** @type {Record<string, Entry>} */
export const ENTRIES = {
  ".": { source: "index.js", types: "index.d.ts", hasModule: true },
  "./core": { source: "core.js", types: "core.d.ts", hasModule: false },
  "./chat": CHAT,
  "./chat/core": CHAT,
  "./transformers": { source: "transformers.js", types: "transformers.d.ts", hasModule: true },
};

/** @type {(entry: Entry) => object} */
const typesOf = ({ types }) => ({ require: `./dist/cjs/types/${types}`, default: `./types/${types}` });

/** @type {(entry: Entry, form: string) => string} */
const script = ({ source }, form) => `./dist/${form}/${source}`;

/**
 * The first condition that a host has wins. React Native's is CommonJS for the sake of its Jest preset, and "module"
 * gives a bundler one copy for both `import` and `require`.
 * @type {(entry: Entry) => object}
 */
const conditions = (entry) => ({
  types: typesOf(entry),
  "react-native": script(entry, entry.hasModule ? "no-wasm-cjs" : "cjs"),
  ...(entry.hasModule && { workerd: script(entry, "workerd"), "edge-light": script(entry, "edge-light") }),
  module: `./src/${entry.source}`,
  require: script(entry, "cjs"),
  ...(entry.hasModule && { node: script(entry, "node") }),
  default: `./src/${entry.source}`,
});

/** @type {(entry: Entry) => object} */
const noWasmConditions = (entry) => ({
  types: typesOf(entry),
  "react-native": script(entry, "no-wasm-cjs"),
  module: script(entry, "no-wasm"),
  require: script(entry, "no-wasm-cjs"),
  default: script(entry, "no-wasm"),
});

/** @type {(entries: Record<string, Entry>, files?: Record<string, string>) => object} */
export function manifestFields(entries, files = {}) {
  /** @type {[string, Entry, object][]} */
  const rows = Object.entries(entries).map(([path, entry]) => [path, entry, conditions(entry)]);
  for (const [path, entry] of Object.entries(entries)) {
    if (entry.hasModule) rows.push([`./no-wasm${path.slice(1)}`, entry, noWasmConditions(entry)]);
  }
  const main = entries["."];
  return {
    // These four are for tools that don't read "exports".
    main: script(main, "cjs"),
    "react-native": script(main, "no-wasm-cjs"),
    types: `./dist/cjs/types/${main.types}`,
    typesVersions: {
      "*": Object.fromEntries(rows.slice(1).map(([path, { types }]) => [path.slice(2), [`./dist/cjs/types/${types}`]])),
    },
    exports: {
      ...Object.fromEntries(rows.map(([path, , targets]) => [path, targets])),
      ...files,
      "./package.json": "./package.json",
    },
  };
}

export const FILES = { "./dottok.wasm": "./dist/dottok.wasm", "./chat.wasm": "./dist/dottok-chat.wasm" };
