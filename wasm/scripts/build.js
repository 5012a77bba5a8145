// Builds dist/ for `npm pack`.
//
//   --only esm,node     just these forms
//   --out FOLDER        in another copy of the package
//   --module, --plain-module, --chat-module FILE     a module that is already compiled

import { copyFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { ENTRIES } from "./entries.js";
import { FORMS, writeForm } from "./forms.js";
import { PACKAGE, stop } from "./tools.js";
import { REPOSITORY, zigBuild } from "./zig.js";

/** @type {{ type: "string" }} */
const text = { type: "string" };
const { values: options } = parseArgs({
  options: { only: text, out: text, module: text, "plain-module": text, "chat-module": text },
});

/** @type {(file: string | undefined, ...zigOptions: string[]) => () => Uint8Array} */
function compiledOnce(file, ...zigOptions) {
  /** @type {Uint8Array | undefined} */
  let bytes;
  return () => (bytes ??= file ? readFileSync(file) : zigBuild(...zigOptions));
}

try {
  const root = resolve(options.out ?? PACKAGE);
  const chat = compiledOnce(options["chat-module"], "chat-wasm");
  /** @type {import("./forms.js").Build} */
  const build = {
    root,
    cache: join(REPOSITORY, ".cache", "npm"),
    sources: Object.values(ENTRIES)
      .map(({ source }) => source)
      .filter((source) => existsSync(join(root, "src", source))),
    modules: {
      "module.js": {
        file: "dottok.wasm",
        bytes: compiledOnce(options.module, "wasm", "-Dfeatures=all,-chat"),
        plainBytes: compiledOnce(options["plain-module"], "wasm", "-Dfeatures=all,-chat,-simd", "-Dbulk-memory"),
      },
      ...(existsSync(join(root, "src", "chat", "core.js")) && {
        "chat-module.js": { file: "dottok-chat.wasm", bytes: chat, plainBytes: chat },
      }),
    },
  };
  // The likeliest failure comes before anything is removed.
  build.modules["module.js"].bytes();
  rmSync(join(root, "dist"), { recursive: true, force: true });
  for (const name of options.only?.split(",") ?? Object.keys(FORMS)) {
    await writeForm(FORMS[name] ?? stop(`no form is named ${name}; there are ${Object.keys(FORMS).join(", ")}`), build);
  }
  copyFileSync(join(REPOSITORY, "LICENSE"), join(root, "dist", "LICENSE"));
} catch (error) {
  console.error(typeof error == "string" ? `dottok: ${error}` : error);
  process.exitCode = 1;
}
