// Bytes that travel in a script. Base64 would hide their repeats from gzip, and raw characters break in a page that is not
// served as UTF-8. So the commonest bytes are one ASCII character each, and the others two, of which the first is an escape.
// The text starts with the spellings of 0 to 255. scripts/pack.js writes it.

/** The codes of "}" and "~", the last printable characters. */
export const ESCAPES_FROM = 125;

/** @type {(text: string, size: number) => Uint8Array<ArrayBuffer>} */
export const unpack = (text, size) => {
  const bytes = new Uint8Array(size);
  const byteOf = new Uint8Array(1 << 14);
  for (let index = -256, at = 0; index < size; index++) {
    let spelling = text.charCodeAt(at++);
    if (spelling >= ESCAPES_FROM) spelling = (spelling << 7) | text.charCodeAt(at++);
    if (index < 0) byteOf[spelling] = index + 256;
    else bytes[index] = byteOf[spelling];
  }
  return bytes;
};
