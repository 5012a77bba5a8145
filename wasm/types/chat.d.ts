import type { Ids, Tokenizer, Trusted } from "./tokenizer.js";

export interface Message {
  role: string | Trusted;
  content?: string | Trusted | readonly object[] | null;
  [key: string]: unknown;
}

export interface ChatOptions {
  tools?: readonly object[];
  /** Ends with the start of an assistant's turn. */
  addGenerationPrompt?: boolean;
  /** Ends inside the last message, for the model to go on. */
  continueFinalMessage?: boolean;
  /** More names for the template, such as `enable_thinking`. */
  variables?: Record<string, unknown>;
  /** The name of a stored template, or Jinja source to use instead. It is trusted. */
  chatTemplate?: string;
}

/**
 * The ids of a conversation in the model's own template. Every string in the messages, tools and variables is
 * untrusted, and gives no control token, unless it is a `Trusted`.
 */
export function applyChatTemplate(
  tokenizer: Tokenizer,
  messages: readonly Message[],
  options?: ChatOptions & { tokenize?: true },
): Ids;

/** The text alone, to look at. It no longer knows what was trusted, so don't encode it. */
export function applyChatTemplate(
  tokenizer: Tokenizer,
  messages: readonly Message[],
  options: ChatOptions & { tokenize: false },
): string;
