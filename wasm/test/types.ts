// Compiled against the installed tarball, never run. It needs no DOM, and is both a module and CommonJS.

import { Run, TokError, Trusted, type Tokenizer, load } from "dottok";
import { applyChatTemplate } from "dottok/chat";
import * as chatCore from "dottok/chat/core";
import { matcher } from "dottok/constraints";
import { fromBytes } from "dottok/core";
import * as noWasm from "dottok/no-wasm";
import * as noWasmChat from "dottok/no-wasm/chat/core";
import * as transformers from "dottok/transformers";

export const loading: Promise<Tokenizer>[] = [load("gpt2.tok"), noWasm.load(new Uint8Array(0))];
const tok: Tokenizer = fromBytes(new ArrayBuffer(0), new Uint8Array(0));
const ids: Uint32Array = tok.encode("text", { addSpecialTokens: false });
const rows: BigInt64Array = tok.modelInputs(["a", "b"], { padding: "longest" }).input_ids;
const messages = [{ role: "user", content: tok.decode(rows) }];

export const prompts: Uint32Array[] = [
  tok.encodeParts([new Trusted("<s>"), "text", new Run(ids[0], 2)]).ids,
  applyChatTemplate(tok, messages),
  chatCore.applyChatTemplate(tok, messages),
  noWasmChat.applyChatTemplate(tok, messages),
];
export const text: string = applyChatTemplate(tok, messages, { tokenize: false });
const reply = chatCore.replyStream(tok, chatCore.prepareChat(tok, messages, { maxTokens: 9 }).ids);
export const names: string[] = [...reply.events(ids)].map((event) => (event.type == "tool_call_end" ? event.name : ""));
export const next: Uint32Array = chatCore.prepareChat(tok, [...messages, reply.message]).ids;
export const processors = [reply, matcher(tok, { regex: "a" })].map(transformers.logitsProcessor);
export const error: Error = new TokError("message");
export const adapter: object = transformers;

// @ts-expect-error Options are in camelCase.
tok.encode("text", { add_special_tokens: false });
// @ts-expect-error Ids are numbers.
tok.decode(["1"]);
// @ts-expect-error The core entry has no module of its own.
fromBytes(new ArrayBuffer(0));
// @ts-expect-error A number is no source.
load(1);
