// Compiled against the installed tarball, never run.

import { Run, TokError, Trusted, type Tokenizer, load } from "dottok";
import { applyChatTemplate } from "dottok/chat";
import { fromBytes } from "dottok/core";

const tok: Tokenizer = await load(fetch("gpt2.tok"));
const ids: Uint32Array = tok.encode("text", { addSpecialTokens: false });
const rows: BigInt64Array = tok.modelInputs(["a", "b"], { padding: "longest" }).input_ids;
const messages = [{ role: "user", content: tok.decode(rows) }];

export const prompts: Uint32Array[] = [
  tok.encodeParts([new Trusted("<s>"), "text", new Run(ids[0], 2)]).ids,
  applyChatTemplate(fromBytes(new ArrayBuffer(0), new Uint8Array()), messages),
];
export const text: string = applyChatTemplate(tok, messages, { tokenize: false });
export const error: Error = new TokError("message");

// @ts-expect-error Options are in camelCase.
tok.encode("text", { add_special_tokens: false });
// @ts-expect-error Ids are numbers.
tok.decode(["1"]);
// @ts-expect-error The core entry has no module of its own.
fromBytes(new ArrayBuffer(0));
