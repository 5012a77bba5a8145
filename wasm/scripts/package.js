// The half of `dottok package --to npm` that needs Node. Its argument is a JSON file that holds a Job.

import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ENTRIES, manifestFields } from "./entries.js";
import { FORMS, download, write, writeForm } from "./forms.js";
import { pack } from "./pack.js";
import { PACKAGE, manifestOf, reportingFailure } from "./tools.js";

/**
 * All but the two names are paths.
 * @typedef {object} Job
 * @property {string} name
 * @property {string} root The folder to fill.
 * @property {string} cache
 * @property {{ name: string, file: string }[]} models
 * @property {string} module
 * @property {string} plainModule
 * @property {string | null} chatModule
 * @property {string} pageDownload Gets the code that a page carries.
 * @property {string} nativeDownload Gets the code that a React Native app carries.
 */

/** @type {(names: string[]) => string} */
const typesOf = (names) => `import type { LoadOptions, Tokenizer } from "./tokenizer.js";

export * from "./index.js";

export type BundledName = ${names.map((name) => JSON.stringify(name)).join(" | ")};

/** The models that are inside this package. */
export const bundledNames: readonly BundledName[];

/** Opens a model that is inside this package, by default the first. Calls without options share a tokenizer. */
export function bundled(name?: BundledName, options?: LoadOptions): Promise<Tokenizer>;
`;

/** @type {(job: Job) => void} */
function writeModels({ root, models }) {
  const dist = join(root, "dist");
  for (const { name, file } of models) {
    const bytes = readFileSync(file);
    const value = `["${pack(bytes)}", ${bytes.length}];\n`;
    write(join(dist, "models", `${name}.js`), `export default ${value}`);
    write(join(dist, "cjs", "models", `${name}.js`), `exports.default = ${value}`);
  }
  for (const { folder, format } of Object.values(FORMS)) {
    const rows = models.map(({ name }) =>
      format == "cjs"
        ? `["${name}", () => Promise.resolve(require("../cjs/models/${name}.js"))]`
        : `["${name}", () => import("${folder == "." ? "." : ".."}/models/${name}.js")]`,
    );
    const exporting = format == "cjs" ? "module.exports =" : "export default";
    write(join(dist, folder, "models.js"), `${exporting} [${rows.join(", ")}];\n`);
  }
}

/** @type {(file: string, path: string, plainPath?: string) => import("./forms.js").Module} */
const compiled = (file, path, plainPath = path) => ({
  file,
  bytes: () => readFileSync(path),
  plainBytes: () => readFileSync(plainPath),
});

await reportingFailure(async () => {
  /** @type {Job} */
  const job = JSON.parse(readFileSync(process.argv[2], "utf8"));
  const { name, root, cache, chatModule } = job;
  const names = job.models.map((model) => model.name);
  const entries = {
    ".": { source: "bundled.js", types: "bundled.d.ts", hasModule: true },
    ...(chatModule && { "./chat": ENTRIES["./chat"] }),
  };
  const { version, license, type, sideEffects } = manifestOf(PACKAGE);
  const description = `The dottok tokenizer, with ${names.join(", ")} inside`;
  const manifest = { name, version, description, license, type, sideEffects, ...manifestFields(entries) };
  write(join(root, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  for (const folder of ["src", "types"]) cpSync(join(PACKAGE, folder), join(root, folder), { recursive: true });
  write(join(root, "types", "bundled.d.ts"), typesOf(names));
  writeModels(job);

  const build = {
    root,
    cache,
    sources: Object.values(entries).map(({ source }) => source),
    modules: {
      "module.js": compiled("dottok.wasm", job.module, job.plainModule),
      ...(chatModule && { "chat-module.js": compiled("dottok-chat.wasm", chatModule) }),
    },
  };
  for (const form of Object.values(FORMS)) await writeForm(form, build);

  const imports = Object.keys(entries).map((path) => name + path.slice(1));
  write(job.pageDownload, await download(build, imports));
  write(job.nativeDownload, await download(build, imports, "react-native"));
});
