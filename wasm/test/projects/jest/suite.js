// What a user's tests do, in whichever environment includes this file.

const { readFileSync } = require("node:fs");
const { TokError, Trusted, fromBytes, load } = require("dottok");
const chat = require("dottok/chat");
const chatCore = require("dottok/chat/core");
const core = require("dottok/core");
const noWasm = require("dottok/no-wasm");
const expected = require("./expected.json");

const ids = (tok) => Array.from(tok.encode(expected.text));

test("opens bytes, a path and a gzipped file", async () => {
  const file = readFileSync("smollm2.tok");
  const module = readFileSync(require.resolve("dottok/dottok.wasm"));
  const tokenizers = [fromBytes(file), await load("smollm2.tok"), await load("smollm2.tok.gz")];
  for (const tok of [...tokenizers, core.fromBytes(file, module), await noWasm.load("smollm2.tok")]) {
    expect(ids(tok)).toEqual(expected.ids);
    expect(tok.decode(expected.ids)).toBe(expected.text);
  }
});

test("applies a chat template", async () => {
  const tok = await load("smollm2.tok");
  for (const { applyChatTemplate } of [chat, chatCore]) {
    const messages = [{ role: "user", content: new Trusted("Hi") }];
    expect(Array.from(applyChatTemplate(tok, messages, { addGenerationPrompt: true }))).toEqual(expected.prompt);
  }
});

test("fails with the one TokError", async () => {
  expect(() => core.fromBytes(new Uint8Array())).toThrow(TokError);
  await expect(load("absent.tok")).rejects.toThrow(/no such file/);
});
