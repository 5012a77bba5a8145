/**
 * What every copy of this code in a program has in common. `require`, `import` and `dottok/no-wasm` each load their own,
 * and `instanceof` must hold across them.
 * @type {Record<string, any>}
 */
// @ts-expect-error No declaration can name this key.
export const shared = (globalThis[Symbol.for("dottok")] ??= {});

/** @typedef {import("../types/tokenizer.js").TokError} TokError */

/** @type {typeof import("../types/tokenizer.js").TokError} */
export const TokError = (shared.TokError ??= class TokError extends Error {
  name = "TokError";
});

/** @type {(message: string, cause?: unknown) => never} */
export const fail = (message, cause) => {
  throw cause ? new TokError(`${message}: ${cause}`.replace(/\s+/g, " "), { cause }) : new TokError(message);
};
