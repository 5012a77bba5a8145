// Compiles the modules in a clone.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PACKAGE, stop } from "./tools.js";

export const REPOSITORY = join(PACKAGE, "..");

function findPython() {
  const version = readFileSync(join(REPOSITORY, "pyproject.toml"), "utf8").match(/ziglang==([\d.]+)/)?.[1];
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

/**
 * The one binary that `zig build` makes with these arguments.
 * @type {(...options: string[]) => Buffer}
 */
export function zigBuild(...options) {
  const prefix = mkdtempSync(join(tmpdir(), "dottok-"));
  try {
    const { status } = spawnSync(findPython(), ["-m", "ziglang", "build", ...options, "--prefix", prefix], {
      cwd: REPOSITORY,
      // Without this, Zig's first run spends three minutes optimizing its own build system.
      env: { ...process.env, ZIG_DEBUG_CMD: "1" },
      // npm prints the tarball's name on stdout.
      stdio: ["ignore", process.stderr, process.stderr],
    });
    if (status !== 0) stop("`zig build` failed");
    return readFileSync(join(prefix, "bin", readdirSync(join(prefix, "bin"))[0]));
  } finally {
    rmSync(prefix, { recursive: true });
  }
}
