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

export type Ids = Uint32Array<ArrayBuffer>;

/** An array or a typed array of integers from 0 to 2³² - 1. */
export type Integers = readonly (number | bigint)[] | ((ArrayLike<number> | ArrayLike<bigint>) & ArrayBufferView);

export type Bytes = ArrayBufferLike | ArrayBufferView;

/** A URL, a `Response`, a `Blob` or bytes. In Node, Deno and Bun, also a file's path. */
export type Source = string | URL | Response | Blob | Bytes;

export interface EncodeOptions {
  /** Adds the template's tokens, such as BOS. Default: true. */
  addSpecialTokens?: boolean;
  /** Treats special tokens in the text as plain text. For untrusted text, use `encodeParts`. Default: false. */
  splitSpecialTokens?: boolean;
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

/** As in `transformers`. What is not given comes from the source file, once padding or truncation is asked for. */
export interface ModelInputOptions extends EncodeOptions {
  textPair?: string | readonly string[];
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
}

/** Row-major matrices of shape `dims`, under the names that ONNX models give their inputs. */
export interface ModelInputs {
  dims: [rows: number, width: number];
  input_ids: BigInt64Array<ArrayBuffer>;
  attention_mask: BigInt64Array<ArrayBuffer>;
  token_type_ids?: BigInt64Array<ArrayBuffer>;
  /** For each row, the index of its text. */
  overflow_to_sample_mapping?: BigInt64Array<ArrayBuffer>;
  /** A start and an end, in UTF-16 units, for each id. */
  offset_mapping?: BigInt64Array<ArrayBuffer>;
}

export interface MediaOptions {
  imageTokenId?: number;
  videoTokenId?: number;
  /** Throws, and doesn't just warn, when there are not as many counts as placeholders. */
  strict?: boolean;
}

export interface DecodeStream {
  /** The whole characters that later ids cannot change; often none. */
  step(id: number | bigint): string;
  /** The rest. */
  flush(): string;
}

/** The file's metadata, under the names of the format's specification. */
export interface Metadata {
  chat_templates?: Record<string, string>;
  special_tokens?: Record<string, string>;
  source?: string;
}

/** It owns its WASM instance, so there is nothing to free. Every array that it returns is yours to keep. */
export interface Tokenizer {
  /** The highest id plus one, added tokens included. */
  readonly vocabSize: number;
  readonly bosTokenId: number | undefined;
  readonly eosTokenId: number | undefined;
  readonly padTokenId: number | undefined;
  readonly unkTokenId: number | undefined;
  metadata(): Metadata;

  /** Never pads or truncates. A lone surrogate counts as U+FFFD. */
  encode(text: string, options?: PairOptions): Ids;
  encodeBatch(texts: readonly string[], options?: EncodeOptions): Ids[];
  /** Id `i` came from `text.slice(offsets[2 * i], offsets[2 * i + 1])`. A template's tokens have 0, 0. */
  encodeWithOffsets(text: string, options?: PairOptions): { ids: Ids; offsets: Uint32Array<ArrayBuffer> };
  count(text: string, options?: CountOptions): number;
  /** The longest prefix that ends on a token and a character boundary, and encodes to at most `maxTokens` ids. */
  truncate(text: string, maxTokens: number, options?: EncodeOptions): string;
  modelInputs(text: string | readonly string[], options?: ModelInputOptions): ModelInputs;

  /** Encodes the parts as one text, with no template. A plain string is untrusted: it never gives a control token. */
  encodeParts(parts: readonly (string | Trusted | Run)[]): { ids: Ids; runSpans: [start: number, end: number][] };
  /** Repeats each image or video placeholder by the next of `counts`. */
  expandMedia(ids: Integers, counts: Integers, options?: MediaOptions): Ids;

  decode(ids: Integers, options?: DecodeOptions): string;
  /** Decodes one id at a time, continuing the text of `promptIds`. */
  decodeStream(promptIds?: Integers, options?: DecodeOptions): DecodeStream;

  tokenToId(token: string): number | undefined;
  idToToken(id: number | bigint): string | undefined;
  /** The bytes that the id adds in the middle of a text. */
  tokenBytes(id: number | bigint): Uint8Array<ArrayBuffer>;
  /** Id `i` has `bytes.subarray(starts[i], starts[i + 1])`. */
  allTokenBytes(): { bytes: Uint8Array<ArrayBuffer>; starts: Uint32Array<ArrayBuffer> };
}
