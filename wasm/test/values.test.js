// How JavaScript's values reach a template. echo.tok prints `x | tojson`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Json, fromBytes } from "dottok";
import { applyChatTemplate } from "dottok/chat";
import { refuses } from "./refuses.js";

const tok = fromBytes(readFileSync("echo.tok"));
const messages = [{ role: "user", content: "Hi" }];
const printed = (x, unused) => applyChatTemplate(tok, messages, { variables: { x, unused }, tokenize: false });

class Private {
  #x = 1;
  get x() {
    return this.#x;
  }
}
const NOT_JSON = [
  new Private(),
  new Set([1]),
  /a/,
  new Error("a"),
  Promise.resolve(),
  new Blob([]),
  Buffer.of(1),
  () => 1,
  Symbol(),
];

test("an object with toJSON is what that gives", () => {
  class Point {
    x = 1;
  }
  const values = [new Date(0), new URL("https://example.com/a b"), { toJSON: () => [1] }, new Point()];
  assert.deepEqual(JSON.parse(printed(values)), JSON.parse(JSON.stringify(values)));
});

test("any other object that is not JSON is an error where it would be printed", () => {
  for (const value of NOT_JSON) refuses(() => printed({ value }), /not JSON/);
  assert.equal(printed(1, NOT_JSON), "1");
});

test("numbers and the order of keys can be kept as they are written", () => {
  const values = [
    1,
    new Number(1),
    2n ** 70n,
    new Json('{"b": 1.0, "1": 1E2}'),
    new Map([
      ["b", {}],
      ["1", null],
    ]),
  ];
  assert.equal(printed(values), '[1, 1.0, 1180591620717411303424, {"b": 1.0, "1": 100.0}, {"b": {}, "1": null}]');
  refuses(() => printed(new Json("{")), /JSON/);
});

test("floats in JSON print as Python prints them", () => {
  const json = "[0e0, -0.0, 1E2, 0.00010, 0.00009, 9999999999999998.0, 1e16, 1.5e+300, 1e999, 0.1000000000000000055]";
  const expected = "[0.0, -0.0, 100.0, 0.0001, 9e-05, 9999999999999998.0, 1e+16, 1.5e+300, Infinity, 0.1]";
  assert.equal(printed(new Json(json)), expected);
});
