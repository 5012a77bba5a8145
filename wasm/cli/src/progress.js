// One line of progress on standard error, shown only on a terminal.

const CLEAR = "\r\x1b[K";
let isShown = false;

export function clearProgress() {
  if (isShown) process.stderr.write(CLEAR);
  isShown = false;
}

/** @type {import("./python.js").Host["report"]} */
export function showProgress(stage, share) {
  if (!stage || !process.stderr.isTTY) return clearProgress();
  // A stage may name a file of the model's, which must not reach the terminal as an escape sequence.
  const line = `${stage.replace(/\p{C}/gu, "?")} ${Math.round(100 * share)}%`;
  process.stderr.write(CLEAR + line.slice(0, (process.stderr.columns || 80) - 1));
  isShown = true;
}
