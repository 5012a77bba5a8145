// Builds dist/ for `npm pack`. PYTHON names a Python that has dottok, of this checkout, with the extra `sentencepiece`.

import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { PACKAGE, reportingFailure, stop, tool } from "../../scripts/tools.js";

const [CLI, REPOSITORY] = [join(PACKAGE, "cli"), join(PACKAGE, "..")];
const PRINT_ARCHIVE =
  "import sys, sentencepiece, google.protobuf; from dottok.building.pyodide import converter_archive; " +
  "sys.stdout.buffer.write(converter_archive())";

/** @type {(name: string) => any} */
const load = (name) => createRequire(import.meta.url)(tool(name, join(REPOSITORY, ".cache", "npm")));

function sourceArchive() {
  const python = process.env.PYTHON ?? "python3";
  const done = spawnSync(python, ["-c", PRINT_ARCHIVE], { maxBuffer: Infinity });
  if (done.status === 0) return done.stdout;
  const cause = done.error?.message ?? done.stderr.toString().trim().split("\n").pop();
  stop(`${python} could not pack the converter (${cause}); run \`pip install -e ".[sentencepiece]"\`, or set PYTHON`);
}

/** @type {(source: Uint8Array) => Promise<Uint8Array>} */
async function precompiled(source) {
  /** @type {import("pyodide").PyodideAPI} */
  const pyodide = await load("pyodide").loadPyodide();
  pyodide.FS.writeFile("/source.zip", source);
  pyodide.runPython(readFileSync(join(CLI, "scripts", "precompile.py"), "utf8"));
  pyodide.globals.get("precompile")("/source.zip", "/converter.zip");
  return pyodide.FS.readFile("/converter.zip");
}

await reportingFailure(async () => {
  const archive = await precompiled(sourceArchive());
  const dist = join(CLI, "dist");
  rmSync(dist, { recursive: true, force: true });
  mkdirSync(dist);
  writeFileSync(join(dist, "converter.zip"), archive);
  const entryPoints = ["dottok.js", "worker.js"].map((name) => join(CLI, "src", name));
  const options = { bundle: true, platform: "node", format: "esm", packages: "external" };
  await load("esbuild").build({ ...options, entryPoints, outdir: dist });
  for (const name of ["LICENSE", "NOTICE"]) writeFileSync(join(dist, name), readFileSync(join(REPOSITORY, name)));
});
