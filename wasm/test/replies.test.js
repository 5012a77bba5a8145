// What only JavaScript's replies and matchers have: their idioms, and state that is never freed by hand.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Json, fromBytes } from "dottok";
import { parseResponse, prepareChat, replyStream } from "dottok/chat";
import { logitsProcessor } from "dottok/transformers";
import { refuses } from "./refuses.js";

const memories = [];
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...given) {
    super(...given);
    memories.push(this.exports.memory);
  }
};

const tok = fromBytes(readFileSync("qwen3.tok"));
const tools = [{ type: "function", function: { name: "f", parameters: { properties: { n: { type: "integer" } } } } }];
const prompt = prepareChat(tok, [{ role: "user", content: "Hi" }], { tools }).ids;
const textOf = (n) =>
  `<think>\nSo ${n}\n</think>\n\n<tool_call>\n{"name": "f", "arguments": {"n": ${n}}}\n</tool_call><|im_end|>`;
const logits = () => new Float32Array(tok.vocabSize);
const allowed = (values) => [...values.keys()].filter((id) => values[id] == 0).map((id) => tok.decode([id]));

test("masks name the import that they need", () => {
  refuses(() => replyStream(tok, prompt).maskLogits(logits()), /import "dottok\/constraints"/);
});

test("events ends its source at the reply's end, whether that is async or not", async () => {
  let closed = 0;
  function* ids() {
    try {
      yield* tok.encode("Hi 👋<|im_end|>");
      assert.fail("read past the end");
    } finally {
      closed++;
    }
  }
  async function* later() {
    yield* ids();
  }
  const events = [...replyStream(tok, prompt).events(ids())];
  assert.equal(events.map(({ text }) => text).join(""), "Hi 👋");
  const awaited = [];
  for await (const event of replyStream(tok, prompt).events(later())) awaited.push(event);
  assert.deepEqual([awaited, closed], [events, 2]);

  refuses(() => replyStream(tok, prompt).events(later), /ids must be an iterable/);

  const cut = replyStream(tok, prompt);
  Array.from(cut.events([...tok.encode("Hi")].map(BigInt)));
  assert.deepEqual([cut.finishReason, cut.message.content, cut.step(0)], ["length", "Hi", []]);
});

test("the strings of one step's events are told apart, whatever their characters", () => {
  const text = 'é€👋<tool_call>\n{"name": "ñ👋", "arguments": {"a": "👋€"}}\n</tool_call>';
  const events = replyStream(tok, prompt).extend(tok.encode(text));
  const [first, last] = [events[0], events.at(-1)];
  assert.deepEqual([first, last.name, JSON.parse(last.text)], [{ type: "content", text: "é€👋" }, "ñ👋", { a: "👋€" }]);
});

test("many replies and matchers at once each keep their own state", async () => {
  const { matcher } = await import("dottok/constraints");
  const runs = Array.from({ length: 40 }, (_, n) => ({
    n,
    ids: tok.encode(textOf(n)),
    reply: replyStream(tok, prompt, { tools, toolChoice: "required" }),
    digits: matcher(tok, { regex: `a${n % 10}` }),
  }));
  for (const { digits } of runs) assert.ok(digits.accept(tok.tokenToId("a")));
  for (const { n, digits } of runs) assert.equal(tok.decode(digits.copy().forcedIds()), `${n % 10}`);
  for (const { digits } of runs) digits.rollback(1);
  for (const { n, digits } of runs) assert.equal(tok.decode(digits.forcedIds()), `a${n % 10}`);
  const words = new Uint32Array(Math.ceil(tok.vocabSize / 32));
  for (let at = 0; runs.some(({ reply }) => !reply.finished); at++) {
    for (const { ids, reply } of runs.filter(({ reply }) => !reply.finished)) {
      reply.fillMask(words);
      assert.ok((words[ids[at] >> 5] >> (ids[at] % 32)) & 1);
      reply.step(ids[at]);
    }
  }
  for (const { n, ids, reply } of runs) {
    assert.deepEqual(
      [reply.message.reasoning_content, reply.message.tool_calls[0].function.arguments],
      [`So ${n}`, { n }],
    );
    assert.deepEqual(reply.message, parseResponse(tok, ids, { prefix: prompt, tools }));
  }
});

test("those that are forgotten take no memory, even in one long loop", async () => {
  const { matcher } = await import("dottok/constraints");
  const forget = (count) => {
    for (let index = 0; index < count; index++) {
      replyStream(tok, prompt, { tools }).step(9707);
      matcher(tok, { jsonSchema: new Json('{"type": "integer"}') }).accept(16);
    }
    return memories.map(({ buffer }) => buffer.byteLength);
  };
  const before = forget(300);
  assert.equal(before.length, 3);
  assert.deepEqual(forget(3000), before);
});

test("the logits processor follows each row of a batch, or a reply", async () => {
  const { matcher } = await import("dottok/constraints");
  const [a, b] = ["a", "b"].map((token) => BigInt(tok.tokenToId(token)));
  const rowsOf = (process, sequences) => {
    const { data } = process(sequences, { data: new Float32Array(sequences.length * tok.vocabSize) });
    return sequences.map((_, row) => allowed(data.subarray(row * tok.vocabSize, (row + 1) * tok.vocabSize)));
  };
  const processor = logitsProcessor(matcher(tok, { choices: ["a1", "b2"] }));
  assert.deepEqual(rowsOf(processor, [[0n], [0n]]), [
    ["a", "b"],
    ["a", "b"],
  ]);
  assert.deepEqual(
    rowsOf(processor, [
      [0n, a],
      [0n, b],
    ]),
    [["1"], ["2"]],
  );
  // Each is a new call of `generate`: the same prompt, another that is one id longer, and one that goes on from that.
  for (const ids of [[0n], [1n, a], [1n, a, b, b]]) {
    assert.deepEqual(rowsOf(processor, [ids]), [["a", "b"]]);
  }
  assert.deepEqual(rowsOf(processor, [[1n, a, b, b, b]]), [["2"]]);

  const reply = replyStream(tok, prompt, { jsonSchema: { const: 12 } });
  const forReply = logitsProcessor(reply);
  assert.ok(rowsOf(forReply, [[0n]])[0].includes("1"));
  assert.deepEqual(rowsOf(forReply, [[0n, BigInt(tok.tokenToId("1"))]]), [["2"]]);
  assert.equal(reply.message.content, "1");
  assert.throws(() => rowsOf(forReply, [[0n]]), /one sequence, once/);
});

test("a validator stands for its JSON Schema, or is refused", async () => {
  const { matcher } = await import("dottok/constraints");
  const standard = { jsonSchema: { input: () => ({ const: 7 }) } };
  const forced = (jsonSchema) => tok.decode(matcher(tok, { jsonSchema, maxWhitespace: 0 }).forcedIds());
  assert.equal(forced({ type: "object", "~standard": standard }), "7");
  assert.equal(
    forced({ $schema: "https://json-schema.org/draft/2020-12/schema", const: 8, "~standard": standard }),
    "8",
  );
  refuses(() => forced({ type: "object", "~standard": {} }), /convert the validator/);
});

test("a validator also stands for a tool's parameters, and data that looks like one stays data", async () => {
  await import("dottok/constraints");
  const schema = { properties: { n: { const: 7 } }, required: ["n"] };
  const validator = Object.assign(() => {}, { "~standard": { validate() {}, jsonSchema: { input: () => schema } } });
  const withParameters = (parameters) => ({ tools: [{ type: "function", function: { name: "f", parameters } }] });
  const messages = [{ role: "user", content: "Hi" }];
  assert.deepEqual(
    prepareChat(tok, messages, withParameters(validator)),
    prepareChat(tok, messages, withParameters(schema)),
  );
  assert.match(
    tok.decode(prepareChat(tok, messages, withParameters({ "~standard": { validate: 1 } })).ids),
    /"~standard"/,
  );

  const options = withParameters(validator);
  const reply = replyStream(tok, prompt, options);
  options.tools.length = 0;
  reply.extend(tok.encode('<tool_call>\n{"name": "f", "arguments": {"n": '));
  const values = logits();
  reply.maskLogits(values);
  assert.deepEqual(
    allowed(values).filter((text) => text.trim()),
    ["7"],
  );
});

test("a Json schema keeps its numbers and the order of its keys", async () => {
  const { matcher } = await import("dottok/constraints");
  const forced = (json) => tok.decode(matcher(tok, { jsonSchema: new Json(json), maxWhitespace: 0 }).forcedIds());
  for (const text of ["9007199254740993", '"\\"1e5\\\\"', "[true,null,0.5]"]) {
    assert.equal(forced(`{"const": ${text}}`), text);
  }
  const takes = (text) => {
    const float = matcher(tok, { jsonSchema: new Json('{"const": -1.0}') });
    return tok.encode(text).every((id) => float.accept(id)) && float.isComplete;
  };
  assert.deepEqual(["-1.0", "-1.5", "1.0", "-10"].map(takes), [true, false, false, false]);
  const properties = '"properties": {"b": {"const": 1}, "2": {"const": 2}}';
  assert.equal(
    forced(`{"type": "object", ${properties}, "required": ["b", "2"], "maxProperties": 2}`),
    '{"b":1,"2":2}',
  );
  refuses(() => forced("{"), /not valid/);
});

test("a mask goes only into an array of the right kind and size", async () => {
  const constraint = (await import("dottok/constraints")).matcher(tok, { regex: "a" });
  for (const wrong of [[], new Float64Array(tok.vocabSize), undefined]) {
    refuses(() => constraint.maskLogits(wrong), /logits must be a Float32Array/);
  }
  refuses(() => constraint.fillMask(logits()), /words must be a Uint32Array/);
  refuses(() => constraint.fillMask(new Uint32Array(1)), /./);
  const batch = new Float32Array(2 * tok.vocabSize);
  constraint.maskLogits(batch.subarray(tok.vocabSize));
  assert.deepEqual([batch[0], allowed(batch.subarray(tok.vocabSize))], [0, ["a"]]);
});
