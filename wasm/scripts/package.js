// The half of `dottok package` that needs Node. It reads a job as JSON, and prints its answer as JSON.
//
//   node package.js name     the package's name, for { name, folder }
//   node package.js write    builds the runtime around the job's modules, and assembles the package

import { readFileSync } from "node:fs";
import { assemble, packageName } from "./assemble.js";
import { BUNDLED, ENTRIES } from "./entries.js";
import { FORMS, copySources, download, writeForm } from "./forms.js";
import { reportingFailure } from "./tools.js";

/**
 * @typedef {object} Modules
 * @property {string} cache A folder.
 * @property {Record<string, { file: string, plainFile: string }>} modules By their names in entries.js.
 */

/** @type {(job: Omit<import("./assemble.js").Order, "entries"> & Modules) => Promise<object>} */
async function writePackage(job) {
  const entries = ["./chat", "./constraints", "./transformers"].filter((path) =>
    ENTRIES[path].modules.every((name) => job.modules[name]),
  );
  const modules = Object.entries(job.modules).map(([name, { file, plainFile }]) => ({
    name,
    bytes: () => readFileSync(file),
    plainBytes: () => readFileSync(plainFile),
  }));
  const sources = [ENTRIES["."], BUNDLED, ...entries.map((path) => ENTRIES[path])].map(({ source }) => source);
  const build = { root: job.runtime, cache: job.cache, sources, modules };
  copySources(build.root);
  for (const form of Object.values(FORMS)) if (job.isNative || form != FORMS.native) await writeForm(form, build);
  const usage = assemble({ ...job, entries });

  const used = [".", ...entries.filter((path) => path != "./transformers")];
  const app = used.map((path) => `export * from "${job.name}${path.slice(1)}";`).join("\n");
  /** @type {(condition: string) => Promise<string>} */
  const codeFor = async (condition) =>
    Buffer.from(await download({ ...build, root: job.root }, app, condition)).toString();
  return { usage, pageCode: await codeFor("module"), nativeCode: await codeFor("react-native") };
}

await reportingFailure(async () => {
  const job = JSON.parse(readFileSync(0, "utf8"));
  console.log(JSON.stringify(process.argv[2] == "name" ? packageName(job.name, job.folder) : await writePackage(job)));
});
