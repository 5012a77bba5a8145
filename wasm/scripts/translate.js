// Turns a module without SIMD into JavaScript, with binaryen's wasm2js.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stop, tool } from "./tools.js";

const OPTIONS = ["-O2", "--emscripten"];

/**
 * A script that declares `instantiate()`, which gives a new instance's exports. It is kept in `cache`.
 * @type {(module: Uint8Array, cache: string) => string}
 */
export function translate(module, cache) {
  const program = join(tool("binaryen", cache), "bin", "wasm2js");
  const kept = join(cache, `${createHash("sha256").update(`${program} ${OPTIONS}`).update(module).digest("hex")}.js`);
  if (!existsSync(kept)) {
    mkdirSync(cache, { recursive: true });
    const folder = mkdtempSync(`${kept}-`);
    try {
      writeFileSync(join(folder, "in.wasm"), module);
      const done = spawnSync(process.execPath, [program, "in.wasm", ...OPTIONS, "-o", "out.js"], { cwd: folder });
      if (done.status !== 0) stop(`wasm2js failed: ${done.stderr.toString().trim().split("\n")[0]}`);
      renameSync(join(folder, "out.js"), kept);
    } finally {
      rmSync(folder, { recursive: true });
    }
  }
  return readFileSync(kept, "utf8");
}
