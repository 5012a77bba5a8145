import { refuse } from "./arguments.js";

/** @type {(data: any) => Uint8Array<ArrayBuffer>} */
export const toBytes = (data) =>
  data?.byteLength >= 0
    ? new Uint8Array(data.buffer ?? data, data.byteOffset, data.byteLength)
    : refuse("the .tok file", "an ArrayBuffer or a view", data);

/**
 * No .tok or module starts with gzip's first byte. The name can't tell: a server may have unpacked a .gz on the way.
 * @type {(data: any) => boolean}
 */
export const isGzipped = (data) => data?.byteLength && toBytes(data)[0] == 0x1f;
