// What the page reports is measured here, in this browser.

import { load } from "../src/core.js";

/** @import { EncodeOptions, Tokenizer } from "../types/core.js" */

/**
 * @typedef {{ module: WebAssembly.Module, gzipBytes: number }} Runtime
 * @typedef {{ tokenizer: Tokenizer, loadMs: number, gzipBytes: number, runtime: Runtime }} Model
 */

/** Browsers round the clock, so a shorter time says nothing. */
const MEASURABLE_MS = 3;

/** @type {(file: Blob) => Promise<number>} */
const gzipSize = async (file) =>
  (await new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer()).byteLength;

/** @type {(url: string) => Promise<Blob>} */
export async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot fetch ${url}: HTTP ${response.status}`);
  return response.blob();
}

/** @type {(file: Blob) => Promise<Runtime>} */
export const openRuntime = async (file) => ({
  module: await WebAssembly.compile(await file.arrayBuffer()),
  gzipBytes: await gzipSize(file),
});

/** @type {(file: Blob, runtime: Runtime) => Promise<Model>} */
export async function openModel(file, runtime) {
  const bytes = await file.arrayBuffer();
  const start = performance.now();
  const tokenizer = await load(bytes, runtime.module);
  const loadMs = performance.now() - start;
  return { tokenizer, loadMs, gzipBytes: await gzipSize(file), runtime };
}

/**
 * A short text is encoded again and again, which flatters the word cache; `passes` says so.
 * @type {(tokenizer: Tokenizer, text: string, options: EncodeOptions) => { passes: number, passMs: number }}
 */
export function timeEncoding(tokenizer, text, options) {
  const start = performance.now();
  for (let passes = 1; ; passes *= 2) {
    for (let pass = passes >> 1; pass < passes; pass++) tokenizer.encode(text, options);
    const elapsedMs = performance.now() - start;
    if (elapsedMs >= MEASURABLE_MS) return { passes, passMs: elapsedMs / passes };
  }
}
