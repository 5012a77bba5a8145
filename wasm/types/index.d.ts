import type { Bytes, Source } from "./platform.js";
import type { LoadOptions, Tokenizer } from "./tokenizer.js";

export * from "./tokenizer.js";

/** Fetches and opens a `.tok` or a `.tok.gz`. */
export function load(source: Source | PromiseLike<Source>, options?: LoadOptions): Promise<Tokenizer>;

/** Opens a `.tok` at once, as a Worker's global scope requires. The bytes are copied. */
export function fromBytes(data: Bytes, options?: LoadOptions): Tokenizer;
