import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { fromBytes, load } from "dottok";
import * as core from "dottok/core";
import { refuses, rejects } from "./refuses.js";

const file = readFileSync("gpt2.tok");
const moduleUrl = import.meta.resolve("dottok/dottok.wasm");
const code = readFileSync(new URL(moduleUrl));
const works = (tok) => assert.deepEqual([...tok.encode("Hello world")], [15496, 995]);

const routes = {
  "/gpt2.tok": (response) => response.end(file),
  "/page.tok": (response) => response.end("<!DOCTYPE html>\n<html><body>Our single-page app</body></html>"),
  "/missing.tok": (response) => response.writeHead(404).end("gone"),
  "/dropped.tok": (response) => response.destroy(),
  "/cut.tok": (response) => response.write(file.subarray(0, 1000), () => response.destroy()),
};
const server = createServer((request, response) => routes[request.url](response)).listen(0, "127.0.0.1");
await once(server, "listening");
const site = `http://127.0.0.1:${server.address().port}`;
after(() => server.close().closeAllConnections());

test("load takes URLs, responses, blobs, paths and bytes", async () => {
  const url = `${site}/gpt2.tok`;
  const sources = [url, new URL(url), fetch(url), await fetch(url), new Blob([file]), file];
  for (const source of [...sources, "gpt2.tok", pathToFileURL("gpt2.tok")]) works(await load(source));
});

test("fromBytes takes a buffer or any view, and keeps its own copy", () => {
  const padded = new Uint8Array(file.length + 3);
  padded.set(file, 1);
  const sources = [padded.subarray(1, -2), new DataView(padded.buffer, 1, file.length), padded.buffer.slice(1, -2)];
  const tokenizers = sources.map((source) => fromBytes(source));
  padded.fill(0);
  tokenizers.forEach(works);
});

test("a failed fetch says so", async () => {
  await rejects(load(`${site}/missing.tok`), /cannot fetch .*missing\.tok: HTTP 404/);
  await rejects(load(fetch(`${site}/missing.tok`)), /cannot fetch .*missing\.tok: HTTP 404/);
  await rejects(load(`${site}/dropped.tok`), /cannot fetch .*dropped\.tok/);
  await rejects(load(`${site}/cut.tok`), /cannot fetch .*cut\.tok/);
  await rejects(load("absent.tok"), /absent\.tok.*no such file/);
});

test("a wrong file is named for what it is", async () => {
  await rejects(load(`${site}/page.tok`), /HTML/);
  refuses(() => fromBytes(Buffer.from('{"version": "1.0", "model": {}}')), /JSON/i);
  refuses(() => fromBytes(file.subarray(0, 5000)), /truncated|cut short/);
  refuses(() => fromBytes(file.with(5000, file[5000] ^ 1)), /damaged/);
  refuses(() => fromBytes(new Uint8Array()), /\.tok/);
  for (const value of [undefined, "gpt2.tok", 5, [1, 2]]) refuses(() => fromBytes(value), /must be an ArrayBuffer/);
  await rejects(load(), /must be an ArrayBuffer/);
});

test("dottok/core takes a module in any form", async () => {
  for (const module of [code, new WebAssembly.Module(code)]) works(core.fromBytes(file, module));
  for (const module of [code, new WebAssembly.Module(code), moduleUrl, new Response(code)]) {
    works(await core.load("gpt2.tok", module));
  }
});

test("dottok/core refuses what is not its module", async () => {
  const empty = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0);
  for (const module of [undefined, file, empty]) {
    refuses(() => core.fromBytes(file, module), /cannot start the WASM module/);
    await rejects(core.load(file, module), /cannot start the WASM module/);
  }
});

test("a small module encodes, and names each feature that it lacks", () => {
  const small = readFileSync("small.wasm");
  const tok = core.fromBytes(file, small);
  works(tok);
  const calls = {
    decode: () => tok.decode([995]),
    stream: () => tok.tokenBytes(995),
    names: () => tok.idToToken(995),
    offsets: () => tok.encodeWithOffsets("a"),
    budgets: () => tok.count("a"),
    model_inputs: () => tok.modelInputs("a"),
    parts: () => tok.encodeParts(["a"]),
    media: () => tok.expandMedia([], []),
  };
  for (const [feature, call] of Object.entries(calls)) refuses(call, new RegExp(`\\b${feature}\\b`));
  refuses(() => core.fromBytes(readFileSync("llama3.tok"), small), /scan_cl100k/);
});
