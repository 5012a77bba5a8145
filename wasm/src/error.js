export class TokError extends Error {
  name = "TokError";
}

/** @type {(message: string, cause?: unknown) => never} */
export const fail = (message, cause) => {
  throw cause ? new TokError(`${message}: ${cause}`.replace(/\s+/g, " "), { cause }) : new TokError(message);
};
