// Builds dist/ for `npm pack`: the module with every feature, and the same bytes as a script.

import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const dist = fileURLToPath(new URL("../dist", import.meta.url));

/** @type {(message: string) => never} */
function stop(message) {
  throw `dottok: ${message}`;
}

function findPython() {
  const version = readFileSync(join(repository, "pyproject.toml"), "utf8").match(/ziglang==([\d.]+)/)?.[1];
  const candidates = process.env.PYTHON ? [process.env.PYTHON] : ["python3", "python"];
  const hasZig = (/** @type {string} */ python) =>
    spawnSync(python, ["-m", "ziglang", "version"], { encoding: "utf8" }).stdout?.trim() == version;
  return (
    candidates.find(hasZig) ??
    stop(
      `building the module needs Zig ${version}, which ${candidates.join(" or ")} doesn't have; ` +
        `run \`pip install ziglang==${version}\`, or set PYTHON to a Python that has it`,
    )
  );
}

/** @param {string} python */
function buildModule(python) {
  const prefix = mkdtempSync(join(tmpdir(), "dottok-"));
  try {
    const { status } = spawnSync(python, ["-m", "ziglang", "build", "wasm", "-Dfeatures=all", "--prefix", prefix], {
      cwd: repository,
      // Without this, Zig's first run spends three minutes optimizing its own build system.
      env: { ...process.env, ZIG_DEBUG_CMD: "1" },
      // npm prints the tarball's name on stdout.
      stdio: ["ignore", process.stderr, process.stderr],
    });
    if (status !== 0) stop("`zig build` failed");
    return readFileSync(join(prefix, "bin", "dottok.wasm"));
  } finally {
    rmSync(prefix, { recursive: true });
  }
}

try {
  const module = buildModule(findPython());
  mkdirSync(dist, { recursive: true });
  writeFileSync(join(dist, "dottok.wasm"), module);
  // Base64 would hide the bytes' repeats from gzip, and raw characters break in a page that is not served as UTF-8.
  writeFileSync(join(dist, "embedded.js"), `export default "${module.toString("hex")}";\n`);
  copyFileSync(join(repository, "LICENSE"), join(dist, "LICENSE"));
} catch (error) {
  console.error(error);
  process.exitCode = 1;
}
