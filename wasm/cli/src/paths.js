// Python sees the machine's own files, under their own paths. It knows no drives, so on Windows C:\a is /C:/a.

import { constants, existsSync, readSync, statSync, writeSync } from "node:fs";

const IS_WINDOWS = process.platform == "win32";
const DRIVE = /^(?=[a-z]:\/)/i;

/** @type {(path: string) => string} */
export const pythonPath = (path) => (IS_WINDOWS ? path.replaceAll("\\", "/").replace(DRIVE, "/") : path);

/** @type {(path: string) => string} */
export const hostPath = (path) => (IS_WINDOWS ? path.replace(/^\//, "") : path);

/**
 * A command line's words. Only a regex or a token's name can hold a backslash that separates no folders.
 * @type {(words: string[]) => string[]}
 */
export function pythonWords(words) {
  let option = "";
  return words.map((word) => {
    if (word.startsWith("-")) option = word;
    return /^--(pattern|special|control)/.test(option) ? word : pythonPath(word);
  });
}

/**
 * Pyodide takes a pipe or a device for a path that is free, and so would rename a draft over /dev/null.
 * @type {(FS: any, NODEFS: any) => void}
 */
function allowStreams(FS, NODEFS) {
  const { createNode, getMode } = NODEFS;
  /** @type {(transfer: (...values: [number, Int8Array, number, number, null]) => number) => (...values: any[]) => number} */
  const inOrder = (transfer) => (stream, memory, offset, size) =>
    NODEFS.tryFSOperation(() => transfer(stream.nfd, memory, offset, size, null));
  const stream_ops = { ...NODEFS.stream_ops, read: inOrder(readSync), write: inOrder(writeSync), llseek: undefined };
  // These links lead to no path, so only the system can follow them.
  NODEFS.getMode = (/** @type {string} */ path) =>
    /^\/dev\/(std(in|out|err)|fd(\/\d+)?)$/.test(path)
      ? NODEFS.tryFSOperation(() => statSync(path).mode)
      : getMode(path);
  // Only a character device may be opened with O_TRUNC, so each passes for one.
  NODEFS.createNode = (/** @type {unknown} */ parent, /** @type {string} */ name, /** @type {number} */ mode) =>
    FS.isFIFO(mode) || FS.isChrdev(mode) || FS.isBlkdev(mode) || FS.isSocket(mode)
      ? Object.assign(FS.createNode(parent, name, constants.S_IFCHR | (mode & 0o777)), {
          node_ops: NODEFS.node_ops,
          stream_ops,
        })
      : createNode(parent, name, mode);
}

/**
 * Replaces the file system that Pyodide keeps in memory.
 * @type {(FS: any) => void}
 */
export function mountMachine(FS) {
  const { NODEFS } = FS.filesystems;
  if (!IS_WINDOWS) {
    allowStreams(FS, NODEFS);
    FS.root = null;
    return FS.mount(NODEFS, { root: "/" }, "/");
  }
  for (const letter of "ABCDEFGHIJKLMNOPQRSTUVWXYZ") {
    if (!existsSync(`${letter}:/`)) continue;
    FS.mkdir(`/${letter}:`);
    FS.mount(NODEFS, { root: `${letter}:/` }, `/${letter}:`);
    FS.symlink(`/${letter}:`, `/${letter.toLowerCase()}:`);
  }
}
