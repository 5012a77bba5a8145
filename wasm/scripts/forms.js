// The forms in which the entries are published. src/ is the default one as it stands, and the others are made from it.
// They differ in the kind of script, and in how a module's script, such as `dottok.js`, gives it.

import { mkdirSync, writeFileSync, cpSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { SIDE_EFFECTS } from "./entries.js";
import { pack } from "./pack.js";
import { PACKAGE, tool } from "./tools.js";
import { translate } from "./translate.js";

/**
 * @typedef {{ name: string, bytes: () => Uint8Array, plainBytes: () => Uint8Array }} Module `plainBytes` has no SIMD.
 * @typedef {{ root: string, cache: string, sources: string[], modules: Module[] }} Build
 *   `root` holds src/ and types/, and `sources` are the entries' paths in src/.
 * @typedef {object} Form
 * @property {string} folder Inside dist/.
 * @property {"esm" | "cjs"} format
 * @property {(module: Module, build: Build) => string} script The source of a module's script, without its export of `code`.
 * @property {string[]} [standIns] Files in folders of src/, to which their namesakes in src/ itself give way.
 * @property {string} [utf8] The file of src/portable/ that stands for the global TextEncoder and TextDecoder.
 */

/** @type {Form["script"]} */
const packed = ({ bytes }) => `import { unpack } from "../src/unpack.js";
let bytes;
const code = () => (bytes ??= unpack("${pack(bytes())}", ${bytes().length}));`;

/**
 * A server downloads nothing, and Node's own decoder saves it milliseconds of start-up.
 * @type {Form["script"]}
 */
const base64 = ({ bytes }) => `let bytes;
const code = () => (bytes ??= Buffer.from("${Buffer.from(bytes()).toString("base64")}", "base64"));`;

/**
 * For edge hosts, which run imported modules only and never compile bytes.
 * @type {(query: string) => Form["script"]}
 */
const imported = (query) => (module) =>
  `import module from "../${module.name}.wasm${query}";\nconst code = () => module;`;

/** @type {Form["script"]} */
const translated = ({ plainBytes }, { cache }) => `${translate(plainBytes(), cache)}\nconst code = () => instantiate;`;

const NO_WASM = { script: translated, standIns: ["portable/host.js", "portable/gunzip.js"], utf8: "utf8.js" };

/** @type {Record<string, Form>} */
export const FORMS = {
  esm: { folder: ".", format: "esm", script: packed },
  node: { folder: "node", format: "esm", script: base64 },
  cjs: { folder: "cjs", format: "cjs", script: packed, standIns: ["portable/gunzip.js"], utf8: "host-utf8.js" },
  workerd: { folder: "workerd", format: "esm", script: imported("") },
  "edge-light": { folder: "edge-light", format: "esm", script: imported("?module"), standIns: ["portable/gunzip.js"] },
  "no-wasm": { folder: "no-wasm", format: "esm", ...NO_WASM },
  "no-wasm-cjs": { folder: "no-wasm-cjs", format: "cjs", ...NO_WASM },
  // Only `dottok package --to react-native` writes this one.
  native: {
    folder: "native",
    format: "cjs",
    ...NO_WASM,
    standIns: ["native/host.js", "native/unpack.js", "portable/gunzip.js"],
  },
};

/** @type {(path: string, content: string | Uint8Array) => void} */
export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** @type {(root: string) => void} */
export function copySources(root) {
  for (const name of ["package.json", "src", "types"])
    cpSync(join(PACKAGE, name), join(root, name), { recursive: true });
}

/** @type {(build: Build) => typeof import("esbuild")} */
const esbuildOf = ({ cache }) => createRequire(import.meta.url)(tool("esbuild", cache));

/** @type {(form: Form, build: Build, module: Module) => Promise<void>} */
async function writeModule(form, build, module) {
  const path = join(build.root, "dist", form.folder, `${module.name}.js`);
  const exporting = form.format == "cjs" ? "module.exports = code;" : "export default code;";
  const contents = `${form.script(module, build)}\n${exporting}\n`;
  if (form.script != translated && form.format == "esm") return write(path, contents);
  await esbuildOf(build).build({
    // The extension says which kind of script it is.
    stdin: { contents, resolveDir: join(build.root, "dist"), sourcefile: form.format == "cjs" ? "in.cjs" : "in.mjs" },
    outfile: path,
    bundle: true,
    format: form.format,
    target: "es2020",
    minify: true,
    logLevel: "error",
  });
}

/** @type {(form: Form, build: Build, source: string) => Promise<unknown>} */
function writeEntry(form, build, source) {
  const up = "../".repeat(source.split("/").length - 1) || "./";
  /** @type {import("esbuild").Plugin["setup"]} */
  const setup = ({ onResolve }) =>
    onResolve({ filter: /^\./ }, ({ path, resolveDir }) => {
      // The entries of one form share what is large.
      if (path.includes("/dist/")) return { path: up + path.split("/dist/")[1], external: true };
      if (path == "./index.js") return { path, external: true };
      const standIn = form.standIns?.find((file) => basename(file) == basename(path));
      const isStandIns = ["portable", "native"].includes(basename(resolveDir));
      if (standIn && !isStandIns) return { path: join(build.root, "src", standIn) };
    });
  return esbuildOf(build).build({
    absWorkingDir: build.root,
    entryPoints: [join("src", source)],
    outfile: join("dist", form.folder, source),
    bundle: true,
    packages: "external",
    format: form.format,
    target: "es2020",
    supported: { "dynamic-import": form.format == "esm" },
    inject: form.utf8 ? [join(build.root, "src", "portable", form.utf8)] : [],
    plugins: [{ name: "form", setup }],
    logLevel: "error",
  });
}

/** @type {(form: Form, build: Build) => Promise<void>} */
export async function writeForm(form, build) {
  const folder = join(build.root, "dist", form.folder);
  for (const module of build.modules) {
    if (form == FORMS.esm) write(join(folder, `${module.name}.wasm`), module.bytes());
    await writeModule(form, build, module);
  }
  if (form != FORMS.esm) await Promise.all(build.sources.map((source) => writeEntry(form, build, source)));
  // Not the extension .cjs, which Create React App takes for an asset.
  if (form.format == "cjs")
    write(join(folder, "package.json"), `${JSON.stringify({ type: "commonjs", sideEffects: SIDE_EFFECTS })}\n`);
  if (form == FORMS.cjs) cpSync(join(build.root, "types"), join(folder, "types"), { recursive: true });
}

/**
 * What a bundler makes of a script that imports the built package, minified, without any model.
 * @type {(build: Build, contents: string, condition: string, leftOut?: string[]) => Promise<Uint8Array>}
 */
export async function download(build, contents, condition, leftOut = []) {
  const { outputFiles } = await esbuildOf(build).build({
    stdin: { contents, resolveDir: build.root },
    bundle: true,
    format: "esm",
    minify: true,
    conditions: [condition],
    external: ["*/models.js", "react-native", ...leftOut],
    write: false,
    logLevel: "error",
  });
  return outputFiles[0].contents;
}
