import type { Bytes, Source, Tokenizer } from "./tokenizer.js";

export * from "./tokenizer.js";

/** Fetches and opens a `.tok`. */
export function load(source: Source | PromiseLike<Source>): Promise<Tokenizer>;

/** Opens a `.tok` at once, as a Worker's global scope requires. The bytes are copied. */
export function fromBytes(data: Bytes): Tokenizer;
