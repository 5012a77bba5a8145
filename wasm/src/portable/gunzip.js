// In place of ../gunzip.js for hosts without streams: Jest's jsdom, which can still reach Node's zlib, and React Native.

import { SIZE_BYTES_MAX, gunzip as withStreams } from "../gunzip.js";

/** @type {typeof withStreams} */
export const gunzip = async (bytes) => {
  const zlib = globalThis.process?.getBuiltinModule?.("zlib");
  try {
    if (zlib) return zlib.gunzipSync(bytes, { maxOutputLength: SIZE_BYTES_MAX });
  } catch (error) {
    throw /** @type {{ code?: string }} */ (error).code == "ERR_BUFFER_TOO_LARGE" ? "over 256 MiB" : error;
  }
  if (!globalThis.DecompressionStream) throw "this host has no DecompressionStream, so give it the plain .tok";
  return withStreams(bytes);
};
