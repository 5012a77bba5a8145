// What the page reports is measured here, in this browser.

import { fromBytes } from "../src/core.js";
import { gunzip, SIZE_BYTES_MAX } from "../src/gunzip.js";
import { messageOf } from "./dom.js";
import { size } from "./figures.js";

/** @import { EncodeOptions, Tokenizer } from "../types/core.js" */

/**
 * @typedef {{ module: WebAssembly.Module, gzipBytes: number }} Runtime
 * @typedef {{ tokenizer: Tokenizer, loadMs: number, gzipBytes: number, runtime: Runtime }} Model
 */

/** Browsers round the clock, so a much shorter time says nothing. */
const ROUND_MS = 4;
const ROUNDS = 8;
const PAUSE_MS = 20;

/** @type {(file: Blob) => Promise<number>} */
const gzipSize = async (file) =>
  (await new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer()).byteLength;

/** A failure that may pass when tried again. */
export class DownloadError extends Error {}

/** @type {(url: string) => Promise<Blob>} */
export async function download(url) {
  try {
    // A tokenizer is named by its content. All else may have changed under its name.
    const isFixed = url.endsWith(".tok");
    const response = await fetch(url, { cache: isFixed ? "default" : "no-cache" });
    if (isFixed && response.status == 404) throw new Error("the site no longer has it: reload the page");
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return await response.blob();
  } catch (error) {
    throw new DownloadError(`cannot fetch ${url} (${messageOf(error)})`, { cause: error });
  }
}

/** @type {(file: Blob) => Promise<Runtime>} */
export const openRuntime = async (file) => ({
  module: await WebAssembly.compile(await file.arrayBuffer()),
  gzipBytes: await gzipSize(file),
});

/** @type {(error: unknown) => never} */
function explainGzip(error) {
  const cause = messageOf(error).includes("256 MiB")
    ? "it unpacks to over 256 MiB, which no .tok has"
    : "its gzip data is cut short or damaged: download or pack it again";
  throw new Error(cause, { cause: error });
}

/** @type {(file: Blob, runtime: Runtime) => Promise<Model>} */
export async function openModel(file, runtime) {
  if (file.size > SIZE_BYTES_MAX) throw new Error(`${size(file.size)} is too large: a .tok has at most 256 MiB`);
  let bytes = new Uint8Array(await file.arrayBuffer());
  // `load` would unpack it too, but its time would include whatever else the page does meanwhile.
  if (bytes[0] == 0x1f && bytes[1] == 0x8b) bytes = new Uint8Array(await gunzip(bytes).catch(explainGzip));
  const start = performance.now();
  const tokenizer = fromBytes(bytes, runtime.module);
  const loadMs = performance.now() - start;
  return { tokenizer, loadMs, gzipBytes: await gzipSize(file), runtime };
}

/** @type {(tokenizer: Tokenizer, text: string, options: EncodeOptions) => number} */
export function timeOnePass(tokenizer, text, options) {
  const start = performance.now();
  tokenizer.encode(text, options);
  return performance.now() - start;
}

/**
 * For a text that is too short to time once. It pauses between rounds, and gives up when `isStale` says so.
 * @type {(tokenizer: Tokenizer, text: string, options: EncodeOptions, isStale: () => boolean) => Promise<number>}
 */
export async function timeBestPass(tokenizer, text, options, isStale) {
  let bestMs = Infinity;
  for (let round = 0; round < ROUNDS; round++) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (isStale()) break;
    const start = performance.now();
    let passes = 0;
    for (; !passes || performance.now() - start < ROUND_MS; passes += 4) {
      for (let pass = 0; pass < 4; pass++) tokenizer.encode(text, options);
    }
    bestMs = Math.min(bestMs, (performance.now() - start) / passes);
  }
  return bestMs;
}
