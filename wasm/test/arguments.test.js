import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Run, Trusted, fromBytes } from "dottok";
import { applyChatTemplate } from "dottok/chat";
import { refuses } from "./refuses.js";

const tok = fromBytes(readFileSync("gpt2.tok"));
const HELLO_WORLD = Uint32Array.of(15496, 995);

test("what is not an id is refused wherever an id goes", () => {
  for (const id of [-1, 1.5, 2 ** 32, 2 ** 32 + 995, NaN, Infinity, "995", true, {}, [995], -1n, 2n ** 64n, Symbol()]) {
    for (const call of [
      () => tok.decode([id]),
      () => tok.decode([id], { skipUnknownIds: true }),
      () => tok.decodeStream([id]),
      () => tok.decodeStream().step(id),
      () => tok.idToToken(id),
      () => tok.tokenBytes(id),
      () => tok.expandMedia([id], []),
      () => tok.expandMedia([], [id]),
      () => tok.expandMedia([], [], { imageTokenId: id }),
      () => tok.count("a", { limit: id }),
      () => tok.truncate("a", id),
      () => tok.chunks("a", id),
      () => tok.chunks("a", 5, { overlap: id }),
      () => tok.encode("a", { maxLength: id }),
      () => tok.modelInputs("a", { maxLength: id }),
      () => tok.decodeStream([], { stopIds: [id] }).flush(),
      () => fromBytes(new Uint8Array(0), { cacheSize: id }),
      () => new Run(id, 1),
      () => new Run(1, id),
    ]) {
      refuses(call, /must be an integer/);
    }
  }
  for (const ids of [Int32Array.of(-1), Float64Array.of(0.5), BigInt64Array.of(-1n), [null], Array(1)]) {
    refuses(() => tok.decode(ids), /must be an integer/);
  }
  refuses(() => tok.modelInputs("a", { truncation: true, maxLength: 0 }), /maxLength must be an integer from 1/);
  assert.deepEqual(tok.encode("Hello world"), HELLO_WORLD);
});

test("ids may come in any kind of array", () => {
  const wide = BigInt64Array.of(15496n, 995n);
  for (const ids of [
    [15496, 995],
    [15496n, 995n],
    wide,
    Int32Array.from(HELLO_WORLD),
    Float32Array.from(HELLO_WORLD),
  ]) {
    assert.equal(tok.decode(ids), "Hello world");
  }
  assert.equal(tok.decode(HELLO_WORLD.subarray(1)), " world");
  assert.equal(tok.decode([]), "");
});

test("an id outside the vocabulary is refused with its index", () => {
  refuses(() => tok.decode([995, 50257]), /index 1/);
  refuses(() => tok.encodeParts(["a", "b", new Run(50257, 1)]), /index 2/);
  assert.equal(tok.decode([995, 2 ** 32 - 1], { skipUnknownIds: true }), " world");
  assert.equal(tok.idToToken(2 ** 32 - 1), undefined);
});

test("what is not text is refused wherever text goes", () => {
  for (const text of [undefined, null, 5, {}, new Uint8Array(1), { text: "a" }]) {
    for (const call of [
      () => tok.encode(text),
      () => tok.encode("a", { pair: text ?? 0 }),
      () => tok.encodeBatch([text]),
      () => tok.encodeWithOffsets(text),
      () => tok.count(text),
      () => tok.truncate(text, 5),
      () => tok.chunks(text, 5),
      () => tok.modelInputs([text]),
      () => tok.modelInputs([text], { isSplitIntoWords: true }),
      () => tok.encodeParts([text]),
      () => tok.tokenToId(text),
      () => new Trusted(text),
    ]) {
      refuses(call, /must be a string/);
    }
  }
  refuses(() => tok.modelInputs([["a", "b"]]), /must be a string/);
});

test("what is not a list is refused wherever a list goes", () => {
  for (const list of [null, "995", 995, {}, new ArrayBuffer(4)]) {
    for (const method of ["decode", "decodeStream", "encodeBatch", "encodeParts"]) {
      refuses(() => tok[method](list), /must be an array/);
    }
  }
});

test("a wrong option is refused, never ignored", () => {
  refuses(() => tok.encode("a", { add_special_tokens: false }), /unknown option add_special_tokens.*addSpecialTokens/);
  refuses(() => tok.encode("a", { skipSpecialTokens: true }), /unknown option/);
  refuses(() => tok.encode("a", "b"), /options must be an object/);
  refuses(() => tok.encode("a", { addSpecialTokens: "false" }), /addSpecialTokens must be true or false/);
  refuses(() => tok.modelInputs("a", { padding: "left" }), /padding must be one of/);
  refuses(() => tok.modelInputs(["a", "b"], { textPair: "c" }), /as many/);
  refuses(() => applyChatTemplate(tok, [{ role: "user", content: "a" }]), /no chat template/);
  assert.deepEqual(tok.encode("Hello world", { addSpecialTokens: undefined }), HELLO_WORLD);
});

test("results belong to the caller", () => {
  const results = () => [tok.encode("Hello world"), tok.tokenBytes(995), tok.modelInputs("Hello world").input_ids];
  const kept = results();
  tok.encode("other text ".repeat(100_000));
  assert.deepEqual(kept, results());
  for (const array of kept) assert.equal(array.buffer.byteLength, array.byteLength);
});

test("a count that differs from the placeholders is refused, unless strict is off", () => {
  const options = { imageTokenId: 100, videoTokenId: 101 };
  assert.deepEqual([...tok.expandMedia([100, 7, 101, 100], [2, 3, 1], options)], [100, 100, 7, 101, 101, 101, 100]);
  assert.equal(tok.expandMedia([100, 100], [3], { ...options, strict: false }).length, 4);
  refuses(() => tok.expandMedia([100, 100], [3], options), /2 .*placeholders.* 1 /);
});
