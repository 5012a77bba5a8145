import type { Bytes, Source, Tokenizer } from "./tokenizer.js";
export * from "./tokenizer.js";
export function load(source: Source | PromiseLike<Source>, module: Source | WebAssembly.Module): Promise<Tokenizer>;
export function fromBytes(data: Bytes, module: Bytes | WebAssembly.Module): Tokenizer;
