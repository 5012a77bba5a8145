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
