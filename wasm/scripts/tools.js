// Finds esbuild and binaryen. Packing needs no `npm install` first, and neither does `dottok package`.

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const PACKAGE = fileURLToPath(new URL("..", import.meta.url));

/** @type {(folder: string) => any} */
export const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

/** @type {(message: string) => never} */
export function stop(message) {
  throw message;
}

/** @type {(name: string, version: string, folder: string) => void} */
function install(name, version, folder) {
  const draft = mkdtempSync(`${folder}-`);
  try {
    writeFileSync(join(draft, "package.json"), JSON.stringify({ dependencies: { [name]: version } }));
    // An outer npm hands its options down in the environment, and these must not apply here.
    const options = "--prefix=. --no-dry-run --no-global --no-json --ignore-scripts --no-audit --no-fund";
    const done = spawnSync(`npm install ${options}`, { cwd: draft, shell: true, encoding: "utf8" });
    if (done.status !== 0) {
      const cause = done.stderr.split("\n").filter(Boolean).slice(0, 3).join(" ");
      stop(`the build needs ${name} ${version}, and npm could not fetch it: ${cause}`);
    }
    // Another build may have got there first.
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/**
 * The folder of a development dependency, in its pinned version: from node_modules, or else installed once in `cache`.
 * @type {(name: string, cache: string) => string}
 */
export function tool(name, cache) {
  const version = manifestOf(PACKAGE).devDependencies[name];
  const installed = join(PACKAGE, "node_modules", name);
  if (existsSync(installed) && manifestOf(installed).version == version) return installed;
  const folder = join(cache, `${name}-${version}`);
  if (!existsSync(folder)) {
    console.error(`Fetching ${name} ${version} from npm, once`);
    mkdirSync(cache, { recursive: true });
    install(name, version, folder);
  }
  return join(folder, "node_modules", name);
}

/**
 * Runs a script's work. What `stop` says is printed as one line.
 * @type {(work: () => Promise<void>) => Promise<void>}
 */
export const reportingFailure = (work) =>
  work().catch((error) => {
    console.error(typeof error == "string" ? `dottok: ${error}` : error);
    process.exitCode = 1;
  });
