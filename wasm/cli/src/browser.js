// The converter in a page. It must run in a module worker, as only there can files and the Hub be read without waiting
// for the event loop. The playground serves Pyodide's files and converter.zip beside this one.

import { serve } from "./python.js";

/** @import { PyodideAPI } from "pyodide" */

/**
 * @typedef {object} Options
 * @property {(stage: string, share: number) => void} [onProgress]
 * @property {string} [pattern]
 * @property {string} [revision]
 * @property {string} [subfolder]
 * @property {string} [endpoint] The Hub's address.
 */

const ARCHIVE = "/converter.zip";
const INPUT = "/input";
const OUTPUT = "/tmp/model.tok";

/** @type {Options["onProgress"]} */
let onProgress;
/** @type {Promise<PyodideAPI> | undefined} */
let started;

/** @type {import("./python.js").Host["request"]} */
function request(url, headers) {
  const call = new XMLHttpRequest();
  try {
    call.open("GET", url, false);
    call.responseType = "arraybuffer";
    for (const [name, value] of Object.entries(JSON.parse(headers))) call.setRequestHeader(name, value);
    call.send();
  } catch {
    return { status: undefined, code: "", reason: "the browser got no answer" };
  }
  const code = /^x-error-code: (\w+)/im.exec(call.getAllResponseHeaders())?.[1] ?? "";
  return { status: call.status, code, reason: "", body: new Uint8Array(call.response) };
}

async function start() {
  const beside = (/** @type {string} */ name) => new URL(name, import.meta.url).href;
  const archive = await fetch(beside("converter.zip"));
  if (!archive.ok) throw new Error(`this site has no converter (HTTP ${archive.status}); open a .tok`);
  /** @type {typeof import("pyodide")} */
  const { loadPyodide } = await import(beside("pyodide.mjs"));
  const pyodide = await loadPyodide({ indexURL: beside("."), env: { PYTHONPATH: ARCHIVE } });
  pyodide.FS.writeFile(ARCHIVE, new Uint8Array(await archive.arrayBuffer()));
  pyodide.FS.mkdir(INPUT);
  pyodide.pyimport("importlib").invalidate_caches();
  serve(pyodide, { request, report: (stage, share) => stage && onProgress?.(stage, share) });
  return pyodide;
}

/**
 * The files as they are mounted, and the one path that names them all.
 * @type {(files: { path: string, file: Blob }[]) => { blobs: { name: string, data: Blob }[], path: string }}
 */
function laidOut(files) {
  const names = files.map(({ path }) => path.replace(/^\/+/, ""));
  const [folder] = names[0]?.split("/") ?? [];
  const isWhole = names.length == 1 || names.every((name) => name.startsWith(`${folder}/`));
  const blobs = files.map(({ file }, at) => ({ name: isWhole ? names[at] : `model/${names[at]}`, data: file }));
  return { blobs, path: isWhole ? folder : "model" };
}

/**
 * Converts a Hub id, a file, or the files of a model's folder. Only what the converter asks for is read.
 * @type {(source: string | { path: string, file: Blob }[], options?: Options) => Promise<{ bytes: Uint8Array, name: string }>}
 */
export async function convert(source, { onProgress: listener, endpoint = "", pattern, revision, subfolder } = {}) {
  if (!source.length) throw new Error("there is nothing to convert; give a Hub id, a file or a model's folder");
  listener?.("Starting the converter", 0);
  const { blobs, path } = typeof source == "string" ? { blobs: [], path: source.trim() } : laidOut(source);
  let answer, pyodide;
  try {
    pyodide = await (started ??= start());
    onProgress = listener;
    const { FS } = pyodide;
    FS.mount(/** @type {any} */ (FS).filesystems.WORKERFS, { blobs }, INPUT);
    FS.chdir(INPUT);
    pyodide.pyimport("os").environ.__setitem__("HF_ENDPOINT", endpoint);
    const options = JSON.stringify({ pattern, revision, subfolder });
    answer = JSON.parse(pyodide.pyimport("dottok.hosted.page").convert_for_page(path, options, OUTPUT));
    FS.chdir("/");
    FS.unmount(INPUT);
  } catch (error) {
    // The interpreter may be dead, so the next call starts another.
    started = undefined;
    const overflowed = error instanceof Error && /call stack|recursion/i.test(error.message);
    throw overflowed ? new Error(`${path} is nested too deeply to be a tokenizer; export it again`) : error;
  }
  if (answer.error) throw new Error(answer.error);
  return { bytes: pyodide.FS.readFile(OUTPUT), name: answer.name };
}
