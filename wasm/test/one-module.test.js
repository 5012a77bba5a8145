// dottok/core/chat on one small module, beside the entries that carry theirs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "dottok";
import * as chat from "dottok/chat";
import * as constraints from "dottok/constraints";
import * as core from "dottok/core";
import * as coreChat from "dottok/core/chat";

const usual = { ...chat, ...constraints };
const tools = [{ type: "function", function: { name: "f", parameters: { properties: { n: { type: "number" } } } } }];
const messages = [{ role: "user", content: "Hi" }];
const CALL = '<tool_call>\n{"name": "f", "arguments": {"n": 1.5}}\n</tool_call><|im_end|>';

function round(api, tok) {
  const prompt = api.prepareChat(tok, messages, { tools, maxTokens: 500 });
  const reply = api.replyStream(tok, prompt.ids, { tools, toolChoice: "required" });
  const steps = Array.from(tok.encode(CALL), (id) => {
    const words = new Uint32Array(Math.ceil(tok.vocabSize / 32));
    reply.fillMask(words);
    return [words, reply.step(id)];
  });
  assert.deepEqual(reply.message.tool_calls[0].function, { name: "f", arguments: { n: 1.5 } });
  return [
    [prompt, steps, api.parseResponse(tok, reply.ids, { prefix: prompt.ids, tools }), api.chatFeatures(tok)],
    [api.applyChatTemplate(tok, messages), api.inspectChatTemplate(tok, messages)],
    api.matcher(tok, { regex: "Hello world!" }).forcedIds(),
  ];
}

test("it has the same functions, which give the same results", async () => {
  assert.deepEqual(Object.keys(coreChat).sort(), Object.keys(usual).sort());
  assert.deepEqual(round(coreChat, await core.load("qwen3.tok", "chat.wasm")), round(usual, await load("qwen3.tok")));
});
