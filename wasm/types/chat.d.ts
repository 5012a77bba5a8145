import type { Uint8s, Uint32s } from "./platform.js";
import type { Ids, Integers, Json, Tokenizer, Trusted } from "./tokenizer.js";

export interface Message {
  role: string | Trusted;
  content?: string | Trusted | readonly object[] | null;
  [key: string]: unknown;
}

export type Messages = readonly (Message | Json)[] | Json;

export interface ChatOptions {
  tools?: readonly object[] | Json;
  /** Ends with the start of an assistant's turn. */
  addGenerationPrompt?: boolean;
  /** Ends inside the last message, for the model to go on. A string names the field, such as "reasoning_content". */
  continueFinalMessage?: boolean | string;
  /** More names for the template, such as `enable_thinking`. */
  variables?: Record<string, unknown>;
  /** The name of a stored template. To store one of your own, run `dottok convert --chat-template`. */
  chatTemplate?: string;
  /** For a template that prints the date, in local time. */
  now?: Date;
}

export interface MaskedIds {
  ids: Ids;
  /** 1 for each id inside the template's `generation` blocks, and else 0. */
  mask: Uint8s;
}

export interface Inspection extends MaskedIds {
  text: string;
  /** Each token's start and end in `text`. */
  offsets: Uint32s;
  /** 1 for each token that holds only the template's own text, or `Trusted` text. */
  trusted: Uint8s;
}

/**
 * The ids of a conversation in the model's own template. Every string in the messages, tools and variables is
 * untrusted, and gives no control token, unless it is a `Trusted` or one of the usual roles.
 */
export function applyChatTemplate(
  tokenizer: Tokenizer,
  messages: Messages,
  options?: ChatOptions & { tokenize?: true; returnAssistantTokensMask?: false },
): Ids;

/** The text alone, to look at. It no longer knows what was trusted, so don't encode it. */
export function applyChatTemplate(
  tokenizer: Tokenizer,
  messages: Messages,
  options: ChatOptions & { tokenize: false; returnAssistantTokensMask?: false },
): string;

/** The ids, and which of them are the assistant's. */
export function applyChatTemplate(
  tokenizer: Tokenizer,
  messages: Messages,
  options: ChatOptions & { tokenize?: true; returnAssistantTokensMask: true },
): MaskedIds;

/** The prompt, with all that is known of each token. */
export function inspectChatTemplate(tokenizer: Tokenizer, messages: Messages, options?: ChatOptions): Inspection;

export interface PrepareOptions extends ChatOptions {
  /** Over this, the oldest turns are dropped. The system message and the last turn stay. */
  maxTokens?: number;
  /** The ids that the model has in its cache. */
  cachedIds?: Integers;
}

export interface PreparedChat {
  ids: Ids;
  /** How many of `cachedIds` the model may keep. */
  reused: number;
  /** How many messages were left out. */
  dropped: number;
}

/** An app's prompt: the messages in the shape that the template wants, then the start of the assistant's turn. */
export function prepareChat(tokenizer: Tokenizer, messages: Messages, options?: PrepareOptions): PreparedChat;

export interface ChatFeatures {
  tools: boolean;
  parallelCalls: boolean;
  reasoning: boolean;
  systemRole: boolean;
  images: boolean;
}

/** What the model's template can show. */
export function chatFeatures(tokenizer: Tokenizer): ChatFeatures;

export interface ToolCall {
  id: string;
  type: "function";
  function: { name: string; arguments: Record<string, any> };
}

/** Plain JSON, in one shape for all models. */
export interface AssistantMessage extends Message {
  role: "assistant";
  content: string;
  reasoning_content?: string;
  tool_calls?: ToolCall[];
}

export type ReplyEvent =
  | { type: "content" | "reasoning"; text: string }
  | {
      type: "tool_call_start" | "tool_call_delta" | "tool_call_end";
      /** A piece of the arguments' JSON. At the end it is all of that, or the raw text of a call that is not complete. */
      text: string;
      index: number;
      name: string;
      id: string;
      complete: boolean;
    };

export type FinishReason = "stop" | "tool_calls" | "length" | "malformed";

export interface ReplyOptions {
  tools?: readonly object[] | Json;
  /** Texts that end the reply, besides the model's stop ids. */
  stop?: string | readonly string[];
  /** For masks: "auto", "none", "required" or a tool's name. */
  toolChoice?: string;
  /** For masks: holds the content to this schema. */
  jsonSchema?: object | boolean | Json;
  /** For masks: lets an object's keys come in any order. */
  anyOrder?: boolean;
}

/** Reads a model's ids as they come. There is nothing to free. */
export interface ReplyStream {
  step(id: number | bigint): ReplyEvent[];
  extend(ids: Integers): ReplyEvent[];
  /** Ends the reply, and gives what was held back. */
  finish(): ReplyEvent[];
  /** Steps through the ids until the reply has ended, and finishes it. */
  events(ids: AsyncIterable<number | bigint>): AsyncGenerator<ReplyEvent, void>;
  events(ids: Iterable<number | bigint>): Generator<ReplyEvent, void>;
  /** As a matcher's. These two need `import "dottok/constraints"`. */
  maskLogits(logits: Float32Array): void;
  fillMask(words: Uint32Array | Int32Array): void;
  readonly finished: boolean;
  readonly finishReason: FinishReason | null;
  /** The ids so far. */
  readonly ids: Ids;
  readonly message: AssistantMessage;
  /** The raw text of each call that was cut or broken. Those are not in the message. */
  readonly brokenCalls: string[];
}

export function replyStream(tokenizer: Tokenizer, promptIds: Integers, options?: ReplyOptions): ReplyStream;

/** The message of a whole reply. `prefix` is its prompt. */
export function parseResponse(
  tokenizer: Tokenizer,
  ids: Integers,
  options?: { prefix?: Integers; tools?: readonly object[] | Json },
): AssistantMessage;
