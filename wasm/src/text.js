// Where the host lacks these two classes, scripts/forms.js supplies those of portable/utf8.js.

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** The most bytes that UTF-8 takes for one unit of a string. */
export const BYTES_PER_UNIT = 3;

/** @type {(bytes: Uint8Array) => string} */
export const toText = (bytes) => decoder.decode(bytes);

/**
 * Gives the number of bytes written.
 * @type {(text: string, bytes: Uint8Array, at: number) => number}
 */
export const writeText = (text, bytes, at) =>
  encoder.encodeInto(text, bytes.subarray(at, at + BYTES_PER_UNIT * text.length)).written;
