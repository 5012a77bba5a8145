/** The most that a .tok may hold. */
export const SIZE_BYTES_MAX = 2 ** 28;

/** @type {(bytes: Uint8Array<ArrayBuffer>) => Promise<ArrayBuffer | Uint8Array>} */
export async function gunzip(bytes) {
  const packed = /** @type {ReadableStream} */ (new Response(bytes).body);
  // Read here, and not by a Response: Chromium's turns every fault into "Failed to fetch".
  const reader = packed.pipeThrough(new DecompressionStream("gzip")).getReader();
  const chunks = [];
  let size = 0;
  for (let chunk; (chunk = (await reader.read()).value); chunks.push(chunk)) {
    if ((size += chunk.length) > SIZE_BYTES_MAX) throw "over 256 MiB";
  }
  const whole = new Uint8Array(size);
  for (const chunk of chunks.reverse()) whole.set(chunk, (size -= chunk.length));
  return whole;
}
