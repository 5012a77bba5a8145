// Turns a module without SIMD into JavaScript, with binaryen's wasm2js.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE, manifestOf, stop, tool } from "./tools.js";

const OPTIONS = ["-Os", "--emscripten", "--enable-bulk-memory", "--enable-sign-ext"];

/**
 * Hashing multiplies 64-bit numbers, which wasm2js does in 16-bit parts. This takes half the calls: the product of the low
 * halves is off by at most 2¹¹ as a double, so with its exact low word taken away it rounds to its exact high word.
 */
export const MULTIPLY = `function __wasm_i64_mul(a, aHigh, b, bHigh) {
  var low = Math_imul(a, b);
  var carried = ((a >>> 0) * (b >>> 0) - (low >>> 0)) / 4294967296 + 0.5 | 0;
  i64toi32_i32$HIGH_BITS = carried + Math_imul(a, bHigh) + Math_imul(aHigh, b) | 0;
  return low;
 }`;
/** It is left alone where the optimizer has dropped a parameter. */
const THEIR_MULTIPLY = /function __wasm_i64_mul\((?:[$\w]+, ){3}[$\w]+\) \{[^{}]*\}/;

/**
 * Their function copies the whole memory, so many small steps would take quadratic time. And where WASM's gives -1, it
 * throws, or past 4 GiB gives no sign.
 */
const GROW = `function __wasm_memory_grow(pages) {
  var before = __wasm_memory_size();
  try { growBy(Math.max(pages >>> 0, before >> 3)); } catch (error) {}
  return __wasm_memory_size() - before < pages >>> 0 ? -1 : before;
 }
 function growBy(`;

/** The data is mostly messages, which compress far better as text than in base64. */
const THEIR_DECODER = /var base64ReverseLookup[^]*?return uint8Array;\s*\}/;
const THEIR_SEGMENT = /base64DecodeToExistingUint8Array\(bufferView, (\d+), "([^"]*)"\)/g;
const PUT_DATA = `function putData(address, text) {
    for (var at = 0; at < text.length; at++) bufferView[address + at] = text.charCodeAt(at);
  }`;

/**
 * A script that declares `instantiate(imports)`, which gives a new instance's exports. It is kept in `cache`.
 * @type {(module: Uint8Array, cache: string) => string}
 */
export function translate(module, cache) {
  const recipe = `${manifestOf(PACKAGE).devDependencies.binaryen} ${OPTIONS}`;
  const kept = join(cache, `${createHash("sha256").update(recipe).update(module).digest("hex")}.js`);
  if (!existsSync(kept)) {
    const program = join(tool("binaryen", cache), "bin", "wasm2js");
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
  return readFileSync(kept, "utf8")
    .replace(THEIR_DECODER, PUT_DATA)
    .replace(THEIR_SEGMENT, (_, address, data) => `putData(${address}, ${JSON.stringify(atob(data))})`)
    .replace(THEIR_MULTIPLY, () => MULTIPLY)
    .replace("function __wasm_memory_grow(", GROW);
}
