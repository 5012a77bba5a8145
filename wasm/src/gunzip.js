/** The most that a .tok may hold. */
export const SIZE_BYTES_MAX = 2 ** 28;

/** @type {(bytes: Uint8Array<ArrayBuffer>, size?: number) => Promise<ArrayBuffer | Uint8Array>} */
export const gunzip = async (bytes, size = 0) =>
  new Response(
    new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip")).pipeThrough(
      new TransformStream({
        transform: (chunk, output) =>
          (size += chunk.length) > SIZE_BYTES_MAX ? output.error("over 256 MiB") : output.enqueue(chunk),
      }),
    ),
  ).arrayBuffer();
