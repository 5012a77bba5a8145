import type { Bytes, Source, Tokenizer } from "./tokenizer.js";
export * from "./tokenizer.js";
export function load(source: Source | PromiseLike<Source>): Promise<Tokenizer>;
export function fromBytes(data: Bytes): Tokenizer;
