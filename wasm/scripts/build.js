// Builds dist/ for `npm pack`. With DOTTOK_CACHE set, it shares its tools and translations with `dottok package`.
//
//   --only esm,node     just these forms
//   --out FOLDER        in a copy of the package
//   --downloads JSON    for the size report: bundles each name's { source, hasModules } as downloads/NAME

import { copyFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { BUNDLED, ENTRIES } from "./entries.js";
import { FORMS, copySources, download, write, writeForm } from "./forms.js";
import { PACKAGE, reportingFailure, stop } from "./tools.js";
import { REPOSITORY, zigBuild } from "./zig.js";

/** @type {{ type: "string" }} */
const text = { type: "string" };
const { values: options } = parseArgs({
  options: { only: text, out: text, downloads: text },
});

/** @type {(...zigOptions: string[]) => () => Uint8Array} */
function compiledOnce(...zigOptions) {
  /** @type {Uint8Array | undefined} */
  let bytes;
  return () => (bytes ??= zigBuild(...zigOptions));
}

/** @type {(name: string, step: string, features: string) => import("./forms.js").Module} */
const moduleOf = (name, step, features) => ({
  name,
  bytes: compiledOnce(step, `-Dfeatures=${features}`),
  plainBytes: compiledOnce(step, `-Dfeatures=${features},-simd`, "-Dbulk-memory"),
});

await reportingFailure(async () => {
  const root = resolve(options.out ?? PACKAGE);
  if (options.out) copySources(root);
  /** @type {import("./forms.js").Build} */
  const build = {
    root,
    cache: resolve(process.env.DOTTOK_CACHE || join(REPOSITORY, ".cache"), "npm"),
    sources: [...new Set(Object.values(ENTRIES)), BUNDLED].map(({ source }) => source),
    modules: [
      moduleOf("dottok", "wasm", "all,-chat,-constraints"),
      moduleOf("dottok-chat", "chat-wasm", "all"),
      moduleOf("dottok-constraints", "constraints-wasm", "all"),
    ],
  };
  // The likeliest failure comes before anything is removed.
  build.modules[0].bytes();
  rmSync(join(root, "dist"), { recursive: true, force: true });
  for (const name of options.only?.split(",") ?? Object.keys(FORMS).filter((name) => name != "native")) {
    await writeForm(FORMS[name] ?? stop(`no form is named ${name}; there are ${Object.keys(FORMS).join(", ")}`), build);
  }
  copyFileSync(join(REPOSITORY, "LICENSE"), join(root, "dist", "LICENSE"));
  if (options.downloads) {
    for (const [name, { source, hasModules }] of Object.entries(JSON.parse(options.downloads))) {
      const leftOut = hasModules ? [] : build.modules.map((module) => `*/${module.name}.js`);
      write(join(root, "downloads", name), await download(build, source, "module", leftOut));
    }
  }
});
