// Node runs this with a limit on WASM memory of 64 MiB.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Run, fromBytes } from "dottok";
import { TEXTS } from "./hosts/inputs.js";
import { refuses } from "./refuses.js";

let memory;
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(module) {
    super(module);
    memory = this.exports.memory;
  }
};

const megabyteOf = (text) => text.repeat(Math.ceil(2 ** 20 / Buffer.byteLength(text)));

test("gemma3 and 1 MB of text take less than 32 MB, and further calls take no more", (context) => {
  const tok = fromBytes(readFileSync("gemma3.tok"));
  for (const text of [TEXTS.join("\n"), "The quick brown fox. ", "今天天气很好"]) {
    assert.ok(tok.encode(megabyteOf(text)).length > 10_000);
  }
  const size = memory.buffer.byteLength;
  context.diagnostic(`${size} bytes`);
  assert.ok(size < 32e6, `${size} bytes`);

  for (let call = 0; call < 100_000; call += 4) {
    const text = `${call} ${TEXTS[call % TEXTS.length].slice(0, 60)}`;
    const ids = tok.encode(text);
    tok.decode(ids);
    tok.count(text, { limit: 5 });
    tok.decodeStream(ids);
  }
  assert.equal(memory.buffer.byteLength, size);
});

test("after running out of memory, the tokenizer still works", () => {
  const tok = fromBytes(readFileSync("gpt2.tok"));
  const calls = {
    input: () => tok.encode("word ".repeat(10_000_000)),
    scratch: () => tok.encodeWithOffsets("ab".repeat(5_000_000)),
    output: () => tok.encodeParts([new Run(1, 100_000_000)]),
    "more than 4 GB": () => tok.encodeParts([new Run(1, 2 ** 31)]),
  };
  const long = "ab".repeat(50_000);
  for (const [cause, call] of Object.entries(calls)) {
    refuses(call, cause == "more than 4 GB" ? /out of memory|limit/ : /out of memory/);
    assert.deepEqual([...tok.encode("Hello world")], [15496, 995], cause);
    assert.equal(tok.decode(tok.encode(long)), long, cause);
  }
});

test("no room for the result on JavaScript's side is the same error", (context) => {
  const tok = fromBytes(readFileSync("gpt2.tok"));
  const exhausted = () => new ArrayBuffer(2 ** 52);
  context.mock.method(Object.getPrototypeOf(Uint32Array.prototype), "slice", exhausted);
  context.mock.method(TextDecoder.prototype, "decode", exhausted);
  refuses(() => tok.encode("Hello"), /out of memory/);
  refuses(() => tok.decode([995]), /out of memory/);
});

test("a small budget doesn't copy the rest of a long text", () => {
  const tok = fromBytes(readFileSync("gpt2.tok"));
  const [short, long] = [2000, 10_000_000].map((count) => {
    const text = "word ".repeat(count);
    assert.equal(tok.count(text, { limit: 100 }), 101);
    assert.equal(tok.truncate(text, 3), "word word word");
    assert.equal(tok.truncate(text, 3, { side: "left" }), " word word ");
    assert.equal(tok.encode(text, { maxLength: 100 }).length, 100);
    assert.deepEqual(tok.modelInputs(text, { truncation: true, truncationSide: "left" }).dims, [1, 1024]);
    return memory.buffer.byteLength;
  });
  assert.equal(long, short);
});

test("cacheSize is the memory that remembers words", () => {
  const [small, usual, large] = [0, undefined, 2 ** 25].map((cacheSize) => {
    assert.deepEqual([...fromBytes(readFileSync("gpt2.tok"), { cacheSize }).encode("Hello world")], [15496, 995]);
    return memory.buffer.byteLength;
  });
  assert.ok(small < usual && large > 2 ** 25);
});
