import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { Run, TokError, Trusted, fromBytes, load } from "dottok";
import * as core from "dottok/core";
import * as noWasm from "dottok/no-wasm";
import { refuses, rejects } from "./refuses.js";

const require = createRequire(import.meta.url);
const file = readFileSync("gpt2.tok");
const moduleUrl = import.meta.resolve("dottok/dottok.wasm");
const code = readFileSync(new URL(moduleUrl));
const works = (tok) => assert.deepEqual([...tok.encode("Hello world")], [15496, 995]);

const routes = {
  "/gpt2.tok": (response) => response.end(file),
  "/gpt2.tok.gz": (response) => response.end(gzipSync(file)),
  "/unpacked.tok.gz": (response) => response.writeHead(200, { "Content-Encoding": "gzip" }).end(gzipSync(file)),
  "/page.tok": (response) => response.end("<!DOCTYPE html>\n<html><body>Our single-page app</body></html>"),
  "/missing.tok": (response) => response.writeHead(404).end("gone"),
  "/tokenizer.json?x": (response) => response.writeHead(401).end(),
  "/dropped.tok": (response) => response.destroy(),
  "/cut.tok": (response) => response.write(file.subarray(0, 1000), () => response.destroy()),
};
const server = createServer((request, response) => routes[request.url](response)).listen(0, "127.0.0.1");
// A busy machine would otherwise close a connection just as it is used again.
server.keepAliveTimeout = 0;
await once(server, "listening");
const site = `http://127.0.0.1:${server.address().port}`;
after(() => server.close().closeAllConnections());

test("load takes URLs, responses, blobs, paths and bytes", async () => {
  const url = `${site}/gpt2.tok`;
  const sources = [url, new URL(url), fetch(url), await fetch(url), new Blob([file]), file];
  for (const source of [...sources, "gpt2.tok", pathToFileURL("gpt2.tok")]) works(await load(source));
});

test("load opens a gzipped file, whatever its name and whoever unpacks it", async () => {
  const packed = gzipSync(file);
  const bomb = gzipSync(Buffer.alloc(2 ** 28 + 1), { level: 1 });
  for (const loader of [load, require("dottok").load]) {
    for (const source of [`${site}/gpt2.tok.gz`, `${site}/unpacked.tok.gz`, packed]) works(await loader(source));
    await rejects(loader(packed.subarray(0, 5000)), /cannot gunzip/);
    await rejects(loader(bomb), /cannot gunzip.*256 MiB/);
  }
  works(await core.load(packed, gzipSync(code)));
  refuses(() => fromBytes(packed), /gzip/);
});

test("where there is a location, a path is still a file, and what is no file is fetched", async (context) => {
  globalThis.location = new URL(site);
  context.after(() => delete globalThis.location);
  const { mock } = context.mock.method(globalThis, "fetch", async () => new Response(file));
  for (const source of ["gpt2.tok", pathToFileURL("gpt2.tok"), "/served.tok"]) works(await load(source));
  assert.deepEqual(
    mock.calls.flatMap((call) => call.arguments),
    ["/served.tok"],
  );
});

test("a web address is fetched without a look for Node's modules", async (context) => {
  context.mock.method(process, "getBuiltinModule", assert.fail);
  works(await load(`${site}/gpt2.tok`));
});

test("however the package is loaded, it has the same classes", () => {
  for (const copy of [core, noWasm, require("dottok"), require("dottok/core"), require("dottok/no-wasm")]) {
    assert.ok(copy.TokError === TokError && copy.Trusted === Trusted && copy.Run === Run);
  }
  assert.notEqual(require("dottok").load, load);
  const parts = [new Trusted("<|endoftext|>"), new Run(7, 1)];
  assert.deepEqual([...require("dottok").fromBytes(file).encodeParts(parts).ids], [50256, 7]);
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

test("dottok/core refuses what is not its module, or is of another version", async () => {
  for (const module of [undefined, file]) {
    refuses(() => core.fromBytes(file, module), /cannot start the WASM module/);
    await rejects(core.load(file, module), /cannot start the WASM module/);
  }
  // Its one function, dottok_abi_version, gives 1.
  const name = [...Buffer.from("dottok_abi_version")];
  const sections = [1, 5, 1, 96, 0, 1, 127, 3, 2, 1, 0, 7, 22, 1, 18, ...name, 0, 0, 10, 6, 1, 4, 0, 65, 1, 11];
  for (const rest of [[], sections]) {
    refuses(() => core.fromBytes(file, Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0, ...rest)), /build it again/);
  }
});

test("a model's name or its own file leads to the converter", async () => {
  writeFileSync("tokenizer.json", '{"model": {}}');
  for (const source of ["Qwen/Qwen3-0.6B", "gpt2", "tokenizer.json"]) {
    await rejects(load(source), new RegExp(`npx dottok-cli convert ${source} -o model.tok$`));
  }
  for (const source of ["./tokenizer.json", `${site}/tokenizer.json?x`, new Blob(['{"model": {}}'])]) {
    await rejects(load(source), /npx dottok-cli convert FILE -o model.tok$/);
  }
  await rejects(load("models/absent.tok"), /^(?!.*dottok-cli)/);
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
