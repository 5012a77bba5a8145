// Does one job with one JS library, as python_worker.py does. It runs in the folder where that library is installed.

import { createHash } from "node:crypto";
import { copyFileSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const job = JSON.parse(process.argv[2]);
const require = createRequire(`${process.cwd()}/`);
const importFile = (path) => import(pathToFileURL(path).href);
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

// An adapter imports its library's JS and returns a loader, which is timed: it compiles any WASM, reads the
// vocabulary and returns the fastest call from a string to ids. No template is applied.
const adapters = {
  async "dottok-wasm"() {
    const { fromBytes } = await importFile(job.loader);
    const options = { addSpecialTokens: false };
    return (path) => {
      const tok = fromBytes(readFileSync(path), readFileSync(job.module));
      return (text) => tok.encode(text, options);
    };
  },

  async "gpt-tokenizer"() {
    await importFile("node_modules/gpt-tokenizer/esm/GptEncoding.js");
    return async (encoding) => {
      const { encode } = await importFile(`node_modules/gpt-tokenizer/esm/encoding/${encoding}.js`);
      const options = { disallowedSpecial: new Set() };
      return (text) => encode(text, options);
    };
  },

  // This and kitoken compile their module as they are required.
  "tiktoken-lite": () => (path) => {
    const source = readJson(path);
    const tok = new (require("tiktoken/lite").Tiktoken)(source.bpe_ranks, {}, source.pat_str);
    return (text) => tok.encode_ordinary(text);
  },

  kitoken: () => (path) => {
    const tok = new (require("kitoken/node").Kitoken)(readFileSync(path));
    return (text) => tok.encode(text, true);
  },

  "tokenizers-js"() {
    const { Tokenizer } = require("@huggingface/tokenizers");
    return (path) => {
      const tok = new Tokenizer(readJson(path), {});
      return (text) => tok.encode(text, { add_special_tokens: false }).ids;
    };
  },

  "web-tokenizers"() {
    // The package is a CommonJS script that calls itself a module, so Node takes it only under another name.
    copyFileSync(require.resolve("@mlc-ai/web-tokenizers"), "web-tokenizers.cjs");
    const { Tokenizer } = require("./web-tokenizers.cjs");
    return async (path) => {
      const tok = await Tokenizer.fromJSON(readFileSync(path));
      return (text) => tok.encode(text);
    };
  },
};

adapters["dottok-preset"] = adapters["dottok-wasm"];

function now() {
  if (!job.cpu_time) return performance.now() / 1e3;
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function digest(ids) {
  const array = ArrayBuffer.isView(ids) ? ids : Uint32Array.from(ids);
  return createHash("sha1").update(array).digest("hex").slice(0, 8);
}

// Each document is decoded apart, so that it is a flat string and not a slice of a longer one.
function readDocuments(path) {
  const bytes = readFileSync(path);
  const documents = [];
  for (let start = 0, end; (end = bytes.indexOf(0, start)) >= 0; start = end + 1) {
    documents.push(bytes.toString("utf8", start, end));
  }
  return documents;
}

const answer = (value) => writeFileSync(1, `${JSON.stringify(value)}\n`);

// Says that all is ready, and waits for the turn. Gives the seconds after which that may be cut short.
function awaitTurn() {
  answer({});
  const line = Buffer.alloc(64);
  return Number(line.toString("latin1", 0, readSync(0, line)));
}

// Ids are checked afterwards: the engine compiles in the background, and would gain from any pause in the clock.
const tasks = {
  async encode(load, documents) {
    const encode = await load(job.file);
    // Some libraries finish setting up in their first calls, which `first_ids` counts.
    for (const text of readDocuments(job.filler)) encode(text);
    const rows = [];
    const secondsMax = awaitTurn();
    const start = now();
    for (const text of documents) {
      rows.push(encode(text));
      if (now() - start > secondsMax) break;
    }
    return { seconds: now() - start, digests: rows.map(digest) };
  },

  async first_ids(load, [text]) {
    awaitTurn();
    const start = now();
    const ids = (await load(job.file))(text);
    return { seconds: now() - start, digests: [digest(ids)] };
  },
};

if (job.task === "save") {
  awaitTurn();
  writeFileSync(job.output, require("kitoken/node").Kitoken.from_tokenizers(readFileSync(job.file)).to_bytes());
  answer({});
} else {
  const documents = readDocuments(job.inputs[0]);
  answer(await tasks[job.task](await adapters[job.peer](), documents));
}
