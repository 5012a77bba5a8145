import type { BigInt64s, Uint8s, Uint32s } from "./platform.js";

export type { Bytes, Source } from "./platform.js";

/** Every failure. The message is one line that names the cause. The tokenizer still works afterwards. */
export class TokError extends Error {
  name: "TokError";
}

/** Text that may spell control tokens: your own, never a user's. */
export class Trusted {
  constructor(text: string);
  readonly text: string;
}

/** One id, `count` times, such as the rows of an image. */
export class Run {
  constructor(id: number, count: number);
  readonly id: number;
  readonly count: number;
}

/** JSON text that stands for a value in a chat or a schema, with its numbers and its order of keys as they are written. */
export class Json {
  constructor(text: string);
  readonly json: string;
}

export type Ids = Uint32s;

/** An array or a typed array of integers from 0 to 2³² - 1. */
export type Integers = readonly (number | bigint)[] | ((ArrayLike<number> | ArrayLike<bigint>) & ArrayBufferView);

export interface LoadOptions {
  /** The most bytes for remembering words. More suits a corpus. Default: 1,638,400. */
  cacheSize?: number;
}

export interface EncodeOptions {
  /** Adds the template's tokens, such as BOS. Default: true. */
  addSpecialTokens?: boolean;
  /** Treats special tokens in the text as plain text. For untrusted text, use `encodeParts`. Default: false. */
  splitSpecialTokens?: boolean;
  /** Takes the text to be the middle of one: it gets no template and no prefix space. Default: false. */
  continuation?: boolean;
}

export interface LengthOptions extends EncodeOptions {
  /** Cuts the ids to this many, as `modelInputs` does with `truncation: true`. */
  maxLength?: number;
}

export interface TruncateOptions extends EncodeOptions {
  /** The side that is cut off. Default: "right". */
  side?: "right" | "left";
}

export interface ChunkOptions extends EncodeOptions {
  /** The most tokens that neighbours share. Default: 0. */
  overlap?: number;
}

export interface PairOptions extends EncodeOptions {
  /** A second text, joined to the first by the pair template. */
  pair?: string;
}

export interface CountOptions extends EncodeOptions {
  /** Stops early, and gives `limit + 1`, when there are more ids than this. */
  limit?: number;
}

export interface DecodeOptions {
  skipSpecialTokens?: boolean;
  /** Passes over ids that are not in the vocabulary, which are otherwise an error. */
  skipUnknownIds?: boolean;
}

export interface StreamOptions extends DecodeOptions {
  /** Ends the stream before the first of these. Text that may start one is held back until that is known. */
  stop?: string | readonly string[];
  /** Ends the stream before the first of these, such as `stopTokenIds`. */
  stopIds?: Integers;
}

/** A text, a list of them, or with `isSplitIntoWords` a list of words or a list of such lists. */
export type Texts = string | readonly string[] | readonly (readonly string[])[];

/** As in `transformers`. The sides and the default length come from the model's files. */
export interface ModelInputOptions extends EncodeOptions {
  textPair?: Texts;
  padding?: boolean | "longest" | "max_length";
  truncation?: boolean | "longest_first" | "only_first" | "only_second";
  maxLength?: number;
  stride?: number;
  paddingSide?: "right" | "left";
  truncationSide?: "right" | "left";
  padToMultipleOf?: number;
  /** In place of the file's pad token, which some models lack. */
  padTokenId?: number;
  returnOverflowingTokens?: boolean;
  returnTokenTypeIds?: boolean;
  returnOffsetsMapping?: boolean;
  returnWordIds?: boolean;
  returnSequenceIds?: boolean;
  returnSpecialTokensMask?: boolean;
  /** Each text is a list of words. Word ids are then indexes into it, and offsets lie inside each word. */
  isSplitIntoWords?: boolean;
}

/** Row-major matrices of shape `dims`, under the names that ONNX models give their inputs. */
export interface ModelInputs {
  dims: [rows: number, width: number];
  input_ids: BigInt64s;
  attention_mask: BigInt64s;
  token_type_ids?: BigInt64s;
  /** For each row, the index of its text. */
  overflow_to_sample_mapping?: BigInt64s;
  /** A start and an end, in UTF-16 units, for each id. */
  offset_mapping?: BigInt64s;
  /** For each id, the index of its word in its own text, or -1. */
  word_ids?: BigInt64s;
  /** For each id, 0 in the first text, 1 in the second, or else -1. */
  sequence_ids?: BigInt64s;
  /** 1 for the template's tokens and for padding. */
  special_tokens_mask?: BigInt64s;
}

export interface MediaOptions {
  imageTokenId?: number;
  videoTokenId?: number;
  /** With false, counts and placeholders need not be as many. Default: true. */
  strict?: boolean;
}

export interface DecodeStream {
  /** The whole characters that later ids cannot change; often none. */
  step(id: number | bigint): string;
  /** The same for several ids. */
  extend(ids: Integers): string;
  /** The rest. Any further ids start a new text. */
  flush(): string;
  /** Whether a stop string or a stop id has come. No more text does after that. */
  readonly stopped: boolean;
}

/** The file's metadata, under the names of the format's specification. */
export interface Metadata {
  chat_templates?: Record<string, string>;
  special_tokens?: Record<string, string>;
  source?: string;
}

/** There is nothing to free. Every array that it returns is yours to keep. */
export interface Tokenizer {
  /** What runs the core: WebAssembly, the same translated to JavaScript, or React Native's native module. */
  readonly backend: "wasm" | "translated" | "native";
  /** The highest id plus one, added tokens included. */
  readonly vocabSize: number;
  readonly bosTokenId: number | undefined;
  readonly eosTokenId: number | undefined;
  readonly padTokenId: number | undefined;
  readonly unkTokenId: number | undefined;
  readonly clsTokenId: number | undefined;
  readonly sepTokenId: number | undefined;
  readonly maskTokenId: number | undefined;
  readonly bosToken: string | undefined;
  readonly eosToken: string | undefined;
  readonly padToken: string | undefined;
  readonly unkToken: string | undefined;
  readonly clsToken: string | undefined;
  readonly sepToken: string | undefined;
  readonly maskToken: string | undefined;
  /** The tokens that `skipSpecialTokens` skips. Each of these lists ascends, and is a new array each time. */
  readonly specialTokenIds: Ids;
  /** The tokens that untrusted text never gives: the special ones, and the markers of a chat. */
  readonly controlTokenIds: Ids;
  /** The tokens that end a generation: EOS, those that the model's configs name, and the end of a turn. */
  readonly stopTokenIds: Ids;
  readonly addedTokenIds: Ids;
  /** The most tokens that the model takes, if its source says. */
  readonly modelMaxLength: number | undefined;
  /** What the source tells transformers.js to do. `decode` never does it. */
  readonly cleanUpTokenizationSpaces: boolean | undefined;
  metadata(): Metadata;

  /** Never pads. A lone surrogate counts as U+FFFD. */
  encode(text: string, options?: PairOptions & LengthOptions): Ids;
  encodeBatch(texts: readonly string[], options?: LengthOptions): Ids[];
  /** Id `i` came from `text.slice(offsets[2 * i], offsets[2 * i + 1])`. A template's tokens have 0, 0. */
  encodeWithOffsets(text: string, options?: PairOptions): { ids: Ids; offsets: Uint32s };
  count(text: string, options?: CountOptions): number;
  /** The longest prefix or suffix that is cut between tokens and characters, and encodes to at most `maxTokens` ids. */
  truncate(text: string, maxTokens: number, options?: TruncateOptions): string;
  /** Chunks that cover the text in order and each fit `maxTokens`. One ends at a paragraph, else a sentence, else a word. */
  chunks(text: string, maxTokens: number, options?: ChunkOptions): [start: number, end: number][];
  modelInputs(text: Texts, options?: ModelInputOptions): ModelInputs;

  /** Encodes the parts as one text, with no template. A plain string is untrusted: it never gives a control token. */
  encodeParts(parts: readonly (string | Trusted | Run)[]): { ids: Ids; runSpans: [start: number, end: number][] };
  /** Repeats each image or video placeholder by the next of `counts`. */
  expandMedia(ids: Integers, counts: Integers, options?: MediaOptions): Ids;

  decode(ids: Integers, options?: DecodeOptions): string;
  /** Decodes one id at a time, continuing the text of `promptIds`. */
  decodeStream(promptIds?: Integers, options?: StreamOptions): DecodeStream;

  tokenToId(token: string): number | undefined;
  idToToken(id: number | bigint): string | undefined;
  /** The bytes that the id adds in the middle of a text. */
  tokenBytes(id: number | bigint): Uint8s;
  /** Id `i` has `bytes.subarray(starts[i], starts[i + 1])`. */
  allTokenBytes(): { bytes: Uint8s; starts: Uint32s };
}
