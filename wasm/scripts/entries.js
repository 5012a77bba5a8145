// What may be imported, and the fields of package.json that lead each host to its form. A test keeps ours equal to these.

/**
 * @typedef {object} Entry
 * @property {string} source In src/.
 * @property {string} types In types/.
 * @property {string[]} modules The WASM modules that it carries or needs: each is dist/NAME.wasm, and dist/NAME.js gives it.
 */

const CHAT = { source: "chat/index.js", types: "chat.d.ts", modules: ["dottok-chat"] };

/** @type {Record<string, Entry>} */
export const ENTRIES = {
  ".": { source: "index.js", types: "index.d.ts", modules: ["dottok"] },
  "./core": { source: "core.js", types: "core.d.ts", modules: [] },
  "./core/chat": { source: "core-chat.js", types: "core-chat.d.ts", modules: [] },
  "./chat": CHAT,
  "./chat/core": CHAT,
  "./constraints": { source: "constraints/index.js", types: "constraints.d.ts", modules: ["dottok-constraints"] },
  "./transformers": { source: "transformers.js", types: "transformers.d.ts", modules: ["dottok-chat"] },
};

/** `import "dottok/constraints"` gives replies their masks, so a bundler must keep it. */
export const SIDE_EFFECTS = ["**/constraints/index.js"];

/** The main entry of a package with models inside. `dottok` has its script ready, for assemble.js. */
export const BUNDLED = { source: "bundled.js", types: "bundled.d.ts", modules: ["dottok"] };

/** @type {(entry: Entry) => boolean} */
const hasModule = ({ modules }) => modules.length > 0;

/** @type {(entry: Entry) => object} */
const typesOf = ({ types }) => ({ require: `./dist/cjs/types/${types}`, default: `./types/${types}` });

/** @type {(entry: Entry, form: string) => string} */
const script = ({ source }, form) => `./dist/${form}/${source}`;

/**
 * The first condition that a host has wins. React Native's is CommonJS for the sake of its Jest preset, and "module"
 * gives a bundler one copy for both `import` and `require`.
 * @type {(entry: Entry, phoneForm: string) => object}
 */
const conditions = (entry, phoneForm) => ({
  types: typesOf(entry),
  "react-native": script(entry, hasModule(entry) ? phoneForm : "cjs"),
  ...(hasModule(entry) && { workerd: script(entry, "workerd"), "edge-light": script(entry, "edge-light") }),
  module: `./src/${entry.source}`,
  require: script(entry, "cjs"),
  ...(hasModule(entry) && { node: script(entry, "node") }),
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

/** @type {(entries: Record<string, Entry>, files?: Record<string, string>, phoneForm?: string) => object} */
export function manifestFields(entries, files = {}, phoneForm = "no-wasm-cjs") {
  /** @type {[string, Entry, object][]} */
  const rows = Object.entries(entries).map(([path, entry]) => [path, entry, conditions(entry, phoneForm)]);
  for (const [path, entry] of Object.entries(entries)) {
    if (hasModule(entry)) rows.push([`./no-wasm${path.slice(1)}`, entry, noWasmConditions(entry)]);
  }
  const main = entries["."];
  return {
    sideEffects: SIDE_EFFECTS,
    // These four are for tools that don't read "exports".
    main: script(main, "cjs"),
    "react-native": script(main, phoneForm),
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

export const FILES = {
  "./dottok.wasm": "./dist/dottok.wasm",
  "./chat.wasm": "./dist/dottok-chat.wasm",
  "./constraints.wasm": "./dist/dottok-constraints.wasm",
};
