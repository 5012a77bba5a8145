// What stands in for the host's own means gives what they give.

import assert from "node:assert/strict";
import { test } from "node:test";
import { constants, gzipSync } from "node:zlib";
import { pack } from "../scripts/pack.js";
import { MULTIPLY } from "../scripts/translate.js";
import { gunzip } from "../src/portable/gunzip.js";
import * as ours from "../src/portable/utf8.js";
import { unpack } from "../src/unpack.js";

let state = 1;
const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0);
const pick = (items) => items[(random() >>> 8) % items.length];
const several = (items, count) => Array.from({ length: count }, () => pick(items));

test("encoding UTF-8, also of lone surrogates and into too little room", () => {
  const units = [0, 0x41, 0x7f, 0x80, 0x7ff, 0x800, 0xd7ff, 0xd800, 0xdbff, 0xdc00, 0xdfff, 0xe000, 0xfeff, 0xffff];
  for (let round = 0; round < 20_000; round++) {
    const text = String.fromCharCode(...several(units, round % 7));
    const [found, wanted] = [new Uint8Array(round % 23), new Uint8Array(round % 23)];
    assert.deepEqual(new ours.TextEncoder().encodeInto(text, found), new TextEncoder().encodeInto(text, wanted));
    assert.deepEqual(found, wanted);
    assert.deepEqual(new ours.TextEncoder().encode(text), new TextEncoder().encode(text));
  }
});

test("decoding UTF-8, valid or not", () => {
  const edges = [
    0, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbb, 0xbf, 0xc1, 0xc2, 0xdf, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5,
  ];
  const theirs = new TextDecoder("utf-8", { ignoreBOM: true });
  for (let round = 0; round < 50_000; round++) {
    const bytes = Uint8Array.from(several(edges, round ? round % 9 : 300_000));
    assert.equal(new ours.TextDecoder().decode(bytes), theirs.decode(bytes));
  }
  assert.equal(new ours.TextDecoder().decode(Buffer.from("\ufeffa")), "\ufeffa");
});

test("gunzip undoes every kind of block, and refuses what is cut or changed", async () => {
  const words = Array.from({ length: 3000 }, () =>
    Buffer.from(several([0, 1, 97, 200, random() >>> 24], pick([1, 4, 9]))),
  );
  for (const count of [0, 1, 50, 30_000]) {
    const bytes = new Uint8Array(Buffer.concat([...several(words, count), Buffer.alloc(count)]));
    for (const options of [{ level: 0 }, { level: 1 }, { level: 9 }, { strategy: constants.Z_FIXED }]) {
      const packed = gzipSync(bytes, options);
      assert.deepEqual(await gunzip(packed), bytes);
      await assert.rejects(gunzip(packed.subarray(0, -1)), /damaged/);
      // With an extra field, a name, a comment and a check of the head.
      const head = [...packed.subarray(0, 10).with(3, 30), 2, 0, 0, 0, 97, 0, 98, 0, 9, 9];
      assert.deepEqual(await gunzip(Buffer.concat([Buffer.from(head), packed.subarray(10)])), bytes);
    }
  }
  const packed = gzipSync(Buffer.concat(several(words, 300)));
  for (let at = 2; at < packed.length; at++) {
    await gunzip(packed.with(at, random() >>> 24)).catch((error) => assert.match(error, /damaged/));
  }
});

test("packed bytes come back, from text that needs no escaping", () => {
  for (const size of [0, 1, 5000]) {
    const bytes = Uint8Array.from({ length: size }, () => random() >>> 24);
    assert.deepEqual(unpack(pack(bytes), size), bytes);
    assert.doesNotMatch(pack(bytes), /[^ -~]|["'`\\<]/);
  }
});

test("64-bit products are BigInt's", () => {
  const multiply = new Function(`var Math_imul = Math.imul, i64toi32_i32$HIGH_BITS; ${MULTIPLY}
    return (...words) => [__wasm_i64_mul(...words), i64toi32_i32$HIGH_BITS];`)();
  const whole = (low, high) => (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
  for (let round = 0; round < 100_000; round++) {
    const [a, b, c, d] = Array.from({ length: 4 }, () => pick([0, 1, -1, -2, 1 << 31, 65536, random() | 0, ~random()]));
    assert.equal(whole(...multiply(a, b, c, d)), BigInt.asUintN(64, whole(a, b) * whole(c, d)));
  }
});
