/** The most that a .tok may hold. */
export const SIZE_BYTES_MAX = 2 ** 28;

/** @type {(bytes: Uint8Array<ArrayBuffer>) => Promise<ArrayBuffer | Uint8Array>} */
export const gunzip = async (bytes) => {
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, output) {
      if ((size += chunk.length) > SIZE_BYTES_MAX) throw "over 256 MiB";
      output.enqueue(chunk);
    },
  });
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream.pipeThrough(limit)).arrayBuffer();
};
