// A site that changes under its visitors. Its host serves the folder `site`, and lets browsers keep every file.

import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { extname, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { assertShows, ids, paste, texts, visit } from "./playground-visit.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

const server = createServer(({ url }, response) => {
  const path = `site${url == "/" ? "/index.html" : url}`;
  try {
    const body = readFileSync(path);
    response.writeHead(200, { "Content-Type": TYPES[extname(path)] ?? "", "Cache-Control": "max-age=600" }).end(body);
  } catch {
    response.writeHead(404).end();
  }
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
after(() => server.close().closeAllConnections());
const address = `http://127.0.0.1:${server.address().port}/`;

function publish(name) {
  rmSync("site", { recursive: true, force: true });
  cpSync(`${process.env.EXPORTS}/${name}`, "site", { recursive: true, filter: (path) => !path.endsWith("converter") });
}

// The first export has GPT-2, BERT and T5, the second T5 and GPT-2, and the third no T5.
const first = { address, prepare: () => publish("first") };

visit("a returning visitor gets the new list, with each name's own ids", first, async (page, [left, right]) => {
  await paste(page, texts.emoji);
  await assertShows(right, ids["bert-uncased"].emoji);
  await page.goto("about:blank");
  publish("second");
  await page.goto(address);
  await paste(page, texts.emoji);
  await assertShows(left, ids.t5.emoji);
  await assertShows(right, ids.gpt2.emoji);
  assert.deepEqual(await left.locator("option").allTextContents(), ["t5", "gpt2"]);
});

visit("an open tab gets the model that it names, or is told to reload", first, async (page, [left, right]) => {
  await paste(page, texts.emoji);
  await assertShows(right, ids["bert-uncased"].emoji);
  publish("third");
  await left.getByLabel("Tokenizer").selectOption("t5");
  await left.getByText("reload the page").waitFor();
  publish("second");
  await left.getByRole("button", { name: "Retry" }).click();
  await assertShows(left, ids.t5.emoji);
});

visit("a site without the converter says so", first, async (page, [panel]) => {
  await panel.locator("input.files").setInputFiles("playground.json");
  await page.getByText("playground.json: this site has no converter").waitFor();
});

const fromDisk = { ...first, address: pathToFileURL(resolve("site/index.html")).href };

visit("from a file: address, the page says why it is empty", fromDisk, async (page) => {
  await page.getByText(/web server.*file: address/s).waitFor();
});
