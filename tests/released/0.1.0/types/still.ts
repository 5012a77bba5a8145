// Compiles only while today's declarations serve a program that was written against the ones in this folder.

import * as chat from "../../../../wasm/types/chat.js";
import * as core from "../../../../wasm/types/core.js";
import * as index from "../../../../wasm/types/index.js";
import type * as Chat from "./chat.js";
import type * as Core from "./core.js";
import type * as Index from "./index.js";

export const entries: [typeof Index, typeof Core] = [index, core];

declare const tokenizer: index.Tokenizer;
declare const messages: readonly Chat.Message[];
declare const options: Chat.ChatOptions;
export const ids: Index.Ids = chat.applyChatTemplate(tokenizer, messages, options);
export const text: string = chat.applyChatTemplate(tokenizer, messages, { ...options, tokenize: false });

// An optional field can go without breaking assignment, so each is looked for.
type Kept<Then, Now> = Required<Then> extends Pick<Now, keyof Then & keyof Now> ? Exclude<keyof Then, keyof Now> : Then;
type Lost =
  | Kept<Index.PairOptions, index.PairOptions>
  | Kept<Index.EncodeOptions, index.EncodeOptions>
  | Kept<Index.CountOptions, index.CountOptions>
  | Kept<Index.DecodeOptions, index.DecodeOptions>
  | Kept<Index.ModelInputOptions, index.ModelInputOptions>
  | Kept<Index.ModelInputs, index.ModelInputs>
  | Kept<Index.MediaOptions, index.MediaOptions>
  | Kept<Index.Metadata, index.Metadata>
  | Kept<Chat.ChatOptions, chat.ChatOptions>;
declare const lost: Lost;
export const nothing: never = lost;

export type Names = [index.Ids, index.Integers, index.Bytes, index.Source, index.DecodeStream, chat.Message];
