// The Hub's files under Node. `fetch` drops the token when it follows a redirect to another host.

/**
 * Reads no more of the body than `sizeMax`, as a server that knows no ranges would send a whole GGUF.
 * @type {(url: string, headers: Record<string, string>, sizeMax: number, signal: AbortSignal) => Promise<import("./python.js").Answer>}
 */
export async function request(url, headers, sizeMax, signal) {
  try {
    const response = await fetch(url, { headers, signal });
    const chunks = [];
    let size = 0;
    for await (const chunk of /** @type {AsyncIterable<Uint8Array> | null} */ (response.body) ?? []) {
      chunks.push(chunk);
      if ((size += chunk.length) >= sizeMax) break;
    }
    const code = response.headers.get("X-Error-Code") ?? "";
    return { status: response.status, code, reason: "", body: Buffer.concat(chunks) };
  } catch (error) {
    const { cause, message } = /** @type {Error & { cause?: Error }} */ (error);
    return { status: undefined, code: "", reason: cause?.message || message };
  }
}
