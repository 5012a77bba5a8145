import type { Ids, Tokenizer, Trusted } from "./tokenizer.js";
export interface Message {
  role: string | Trusted;
  content?: string | Trusted | readonly object[] | null;
  [key: string]: unknown;
}
export interface ChatOptions {
  tools?: readonly object[];
  addGenerationPrompt?: boolean;
  continueFinalMessage?: boolean;
  variables?: Record<string, unknown>;
  chatTemplate?: string;
}
export function applyChatTemplate(
  tokenizer: Tokenizer,
  messages: readonly Message[],
  options?: ChatOptions & { tokenize?: true },
): Ids;
export function applyChatTemplate(
  tokenizer: Tokenizer,
  messages: readonly Message[],
  options: ChatOptions & { tokenize: false },
): string;
