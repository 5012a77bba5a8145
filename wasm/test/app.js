// What the chat loop of docs/javascript.md leaves to an app. The model writes two set replies, if the masks let it.

import assert from "node:assert/strict";
import { load } from "dottok";

const tok = await load("qwen3.tok");
const CALL = '<tool_call>\n{"name": "weather", "arguments": {"city": "Oslo"}}\n</tool_call><|im_end|>';
const ANSWER = "Yes, it is.";
const replies = [CALL, `${ANSWER}<|im_end|>`];
const parameters = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };

let cache = [];
let shown = "";
let saved = JSON.stringify([{ role: "system", content: "Be brief." }]);

async function* generate(promptIds, { keep, editLogits }) {
  const ids = tok.encode(replies.shift());
  const isSecond = cache.length > 0;
  assert.deepEqual([...promptIds.slice(0, keep)], cache.slice(0, keep));
  assert.equal(keep > 0, isSecond);
  cache = [...promptIds, ...ids];
  for (const [index, id] of ids.entries()) {
    const logits = new Float32Array(tok.vocabSize);
    editLogits(logits);
    assert.equal(logits[id], 0);
    if (!index) assert.equal(logits[tok.encode(isSecond ? CALL : ANSWER)[0]], -Infinity);
    yield id;
  }
}

Object.assign(globalThis, {
  model: { generate },
  tools: [{ type: "function", function: { name: "weather", description: "The weather now", parameters } }],
  runTool: async (call) => `${call.name} in ${call.arguments.city}: rain`,
  show: (text) => (shown += text),
  localStorage: { getItem: () => saved, setItem: (_, text) => (saved = text) },
});

process.on("exit", (status) => {
  if (status) return;
  const turns = JSON.parse(saved).map(({ role, content }) => `${role}: ${content}`);
  assert.deepEqual(turns.slice(2), ["assistant: ", "tool: weather in Oslo: rain", `assistant: ${ANSWER}`]);
  assert.equal(shown, ANSWER);
});
