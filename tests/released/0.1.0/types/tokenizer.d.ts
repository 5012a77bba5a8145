export class TokError extends Error {
  name: "TokError";
}
export class Trusted {
  constructor(text: string);
  readonly text: string;
}
export class Run {
  constructor(id: number, count: number);
  readonly id: number;
  readonly count: number;
}
export type Ids = Uint32Array<ArrayBuffer>;
export type Integers = readonly (number | bigint)[] | ((ArrayLike<number> | ArrayLike<bigint>) & ArrayBufferView);
export type Bytes = ArrayBufferLike | ArrayBufferView;
export type Source = string | URL | Response | Blob | Bytes;
export interface EncodeOptions {
  addSpecialTokens?: boolean;
  splitSpecialTokens?: boolean;
}
export interface PairOptions extends EncodeOptions {
  pair?: string;
}
export interface CountOptions extends EncodeOptions {
  limit?: number;
}
export interface DecodeOptions {
  skipSpecialTokens?: boolean;
  skipUnknownIds?: boolean;
}
export interface ModelInputOptions extends EncodeOptions {
  textPair?: string | readonly string[];
  padding?: boolean | "longest" | "max_length";
  truncation?: boolean | "longest_first" | "only_first" | "only_second";
  maxLength?: number;
  stride?: number;
  paddingSide?: "right" | "left";
  truncationSide?: "right" | "left";
  padToMultipleOf?: number;
  padTokenId?: number;
  returnOverflowingTokens?: boolean;
  returnTokenTypeIds?: boolean;
  returnOffsetsMapping?: boolean;
}
export interface ModelInputs {
  dims: [rows: number, width: number];
  input_ids: BigInt64Array<ArrayBuffer>;
  attention_mask: BigInt64Array<ArrayBuffer>;
  token_type_ids?: BigInt64Array<ArrayBuffer>;
  overflow_to_sample_mapping?: BigInt64Array<ArrayBuffer>;
  offset_mapping?: BigInt64Array<ArrayBuffer>;
}
export interface MediaOptions {
  imageTokenId?: number;
  videoTokenId?: number;
  strict?: boolean;
}
export interface DecodeStream {
  step(id: number | bigint): string;
  flush(): string;
}
export interface Metadata {
  chat_templates?: Record<string, string>;
  special_tokens?: Record<string, string>;
  source?: string;
}
export interface Tokenizer {
  readonly vocabSize: number;
  readonly bosTokenId: number | undefined;
  readonly eosTokenId: number | undefined;
  readonly padTokenId: number | undefined;
  readonly unkTokenId: number | undefined;
  metadata(): Metadata;
  encode(text: string, options?: PairOptions): Ids;
  encodeBatch(texts: readonly string[], options?: EncodeOptions): Ids[];
  encodeWithOffsets(text: string, options?: PairOptions): { ids: Ids; offsets: Uint32Array<ArrayBuffer> };
  count(text: string, options?: CountOptions): number;
  truncate(text: string, maxTokens: number, options?: EncodeOptions): string;
  modelInputs(text: string | readonly string[], options?: ModelInputOptions): ModelInputs;
  encodeParts(parts: readonly (string | Trusted | Run)[]): { ids: Ids; runSpans: [start: number, end: number][] };
  expandMedia(ids: Integers, counts: Integers, options?: MediaOptions): Ids;
  decode(ids: Integers, options?: DecodeOptions): string;
  decodeStream(promptIds?: Integers, options?: DecodeOptions): DecodeStream;
  tokenToId(token: string): number | undefined;
  idToToken(id: number | bigint): string | undefined;
  tokenBytes(id: number | bigint): Uint8Array<ArrayBuffer>;
  allTokenBytes(): { bytes: Uint8Array<ArrayBuffer>; starts: Uint32Array<ArrayBuffer> };
}
