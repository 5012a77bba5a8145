import type { Bytes, CompiledModule, Source } from "./platform.js";
import type { LoadOptions, Tokenizer } from "./tokenizer.js";

export * from "./tokenizer.js";

/** Fetches a `.tok` and a module from `dottok build`, side by side, and opens the one with the other. */
export function load(
  source: Source | PromiseLike<Source>,
  module: Source | CompiledModule,
  options?: LoadOptions,
): Promise<Tokenizer>;

/** Opens a `.tok` at once, with a module from `dottok build`. The bytes are copied. */
export function fromBytes(data: Bytes, module: Bytes | CompiledModule, options?: LoadOptions): Tokenizer;
