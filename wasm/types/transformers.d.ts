import type { ReplyStream } from "./chat.js";
import type { Matcher } from "./constraints.js";
import type { BigInt64s } from "./platform.js";
import type { Integers, Tokenizer } from "./tokenizer.js";

/** The `Tensor` of transformers.js. Its models take no other. */
export type TensorClass<Tensor> = new (type: "int64", data: BigInt64s, dims: number[]) => Tensor;

export interface CallOptions {
  text_pair?: string | readonly string[] | null;
  add_special_tokens?: boolean;
  padding?: boolean | "max_length";
  truncation?: boolean | null;
  max_length?: number | null;
  /** Default: true. Otherwise the result has arrays of numbers. */
  return_tensor?: boolean;
  return_token_type_ids?: boolean | null;
}

export interface DecodeOptions {
  skip_special_tokens?: boolean;
  clean_up_tokenization_spaces?: boolean | null;
}

export interface ChatTemplateOptions extends Pick<
  CallOptions,
  "padding" | "truncation" | "max_length" | "return_tensor"
> {
  tools?: readonly object[] | null;
  /** The name of a stored template. */
  chat_template?: string | null;
  add_generation_prompt?: boolean;
  tokenize?: boolean;
  return_dict?: boolean;
  tokenizer_kwargs?: CallOptions;
  /** Any other name is a variable of the template. */
  [variable: string]: unknown;
}

export interface Inputs<Value> {
  input_ids: Value;
  attention_mask: Value;
  token_type_ids?: Value;
}

type Role = "bos" | "eos" | "unk" | "sep" | "pad" | "mask";
type Roles = Record<`${Role}_token`, string | null> & Record<`${Role}_token_id`, number | undefined>;
type Listable = { tolist(): unknown };

/** As a `PreTrainedTokenizer` of transformers.js. Its settings may be assigned. */
export interface TransformersTokenizer<Tensor> extends Roles {
  (text: string, options: CallOptions & { return_tensor: false }): Inputs<number[]>;
  (text: readonly string[], options: CallOptions & { return_tensor: false }): Inputs<number[][]>;
  (text: string | readonly string[], options?: CallOptions): Inputs<Tensor>;

  model_max_length: number;
  padding_side: "left" | "right";
  return_token_type_ids: boolean;
  clean_up_tokenization_spaces: boolean;
  chat_template: string | null;
  /** Whether the template starts with BOS. The text-generation pipeline adds special tokens if this or the next is true. */
  add_bos_token: boolean;
  add_eos_token: boolean;
  readonly all_special_ids: number[];
  readonly all_special_tokens: string[];

  encode(text: string, options?: { text_pair?: string | null; add_special_tokens?: boolean }): number[];
  tokenize(text: string, options?: { pair?: string | null; add_special_tokens?: boolean }): string[];
  convert_tokens_to_ids(tokens: string): number | undefined;
  convert_tokens_to_ids(tokens: readonly string[]): (number | undefined)[];
  get_vocab(): Map<string, number>;
  decode(ids: Integers | Listable, options?: DecodeOptions): string;
  batch_decode(batch: readonly (Integers | Listable)[] | Listable, options?: DecodeOptions): string[];

  apply_chat_template(messages: readonly object[], options: ChatTemplateOptions & { tokenize: false }): string;
  apply_chat_template(
    messages: readonly object[],
    options: ChatTemplateOptions & { return_tensor: false; return_dict: false },
  ): number[];
  apply_chat_template(messages: readonly object[], options: ChatTemplateOptions & { return_dict: false }): Tensor;
  apply_chat_template(
    messages: readonly object[],
    options: ChatTemplateOptions & { return_tensor: false },
  ): Inputs<number[]>;
  apply_chat_template(messages: readonly object[], options?: ChatTemplateOptions): Inputs<Tensor>;
}

/** A tokenizer for the pipelines and streamers of transformers.js. Without `Tensor` it gives only arrays. */
export function asTransformers<Tensor = never>(
  tokenizer: Tokenizer,
  options?: { Tensor?: TensorClass<Tensor> },
): TransformersTokenizer<Tensor>;

/**
 * For `generate` in transformers.js, as `logits_processor: [processor]`. It never sees the last id, so `step` a
 * reply from a streamer's `token_callback_function`, which also gets you its events.
 */
export function logitsProcessor(
  source: Matcher | ReplyStream,
): <Logits extends { data: ArrayLike<unknown> }>(inputIds: readonly (readonly bigint[])[], logits: Logits) => Logits;
