import type { Ids, Integers, Json, Tokenizer } from "./tokenizer.js";

/** Give one of the first three. */
export interface MatcherOptions {
  /** Also a validator with the Standard JSON Schema interface, such as Zod's. */
  jsonSchema?: object | boolean | Json;
  /** The source of a pattern that the whole text must match. */
  regex?: string;
  choices?: readonly string[];
  /** Lets an object's keys come in any order, and not only the schema's. */
  anyOrder?: boolean;
  /** The longest run of whitespace between JSON's tokens. */
  maxWhitespace?: number;
  /** Allowed once the text is complete. Default: the tokenizer's `stopTokenIds`. */
  stopIds?: Integers;
}

/** Which tokens may come next. There is nothing to free. */
export interface Matcher {
  /** Sets the logit of each token that is not allowed to -Infinity. The array may be wider than the vocabulary. */
  maskLogits(logits: Float32Array): void;
  /** Sets bit `id % 32` of word `id >> 5` for each allowed id, and clears the rest. */
  fillMask(words: Uint32Array | Int32Array): void;
  /** Whether the id was allowed. If not, nothing changes. */
  accept(id: number | bigint): boolean;
  /** Whether the text may end here. */
  readonly isComplete: boolean;
  /** Takes back the last ids, by default one. */
  rollback(count?: number): void;
  copy(): Matcher;
  /** The ids of the text that must come next, which need no model. */
  forcedIds(): Ids;
}

/** Importing this entry also lets a reply of `dottok/chat` give masks. */
export function matcher(tokenizer: Tokenizer, options: MatcherOptions): Matcher;
