// Sources that the page converts. Each start of the converter takes seconds, so one model stands for each way in.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { alertOf, assertShows, dropPaths, ids, paste, texts, visit } from "./playground-visit.js";

const { SOURCES, HUB_MOCK } = process.env;
const HUB = "https://huggingface.co";
const requests = [];

/** Notes every request, and answers those for the Hub from a mock. */
async function prepare(page) {
  requests.length = 0;
  page.context().on("request", (request) => requests.push(request.url()));
  await page.context().route(`${HUB}/**`, async (route) => {
    const response = await fetch(route.request().url().replace(HUB, HUB_MOCK));
    const headers = Object.fromEntries(response.headers);
    await route.fulfill({ status: response.status, headers, body: Buffer.from(await response.arrayBuffer()) });
  });
}

/** Waits until the notice has come and gone. */
async function converted(page, notice) {
  await page.getByText(notice).waitFor();
  await page.getByText(notice).waitFor({ state: "hidden", timeout: 300_000 });
  assert.equal(await page.locator("[role=alert]").textContent(), "");
}

const usedNetwork = () => requests.some((url) => url.startsWith("https:"));

async function assertOffers(page, panel, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), panel.getByText("Download .tok").click()]);
  assert.equal(download.suggestedFilename(), name);
  assert.ok(readFileSync(await download.path()).equals(readFileSync(`${SOURCES}/${name}`)));
}

visit("a dropped folder is converted, and only then is the converter loaded", { prepare }, async (page, [panel]) => {
  await paste(page, texts.emoji);
  await assertShows(panel, ids.gpt2.emoji);
  assert.deepEqual(
    requests.filter((url) => url.includes("convert")),
    [],
  );

  await dropPaths(page, panel, `${SOURCES}/model`);
  await converted(page, "Converting model in this page");
  await assertShows(panel, ids["bert-uncased"].emoji);
  await assertOffers(page, panel, "model.tok");
  assert.equal(usedNetwork(), false);

  await panel.getByLabel("Tokenizer").selectOption("gpt2");
  await panel.getByText("Download .tok").waitFor({ state: "hidden" });
});

visit("of a GGUF only the header is read, and a wrong file is explained", { prepare }, async (page, [panel]) => {
  await panel.locator(".token").first().waitFor();
  await dropPaths(page, panel, `${SOURCES}/huge.gguf`, `${SOURCES}/tokenizer.json`);
  assert.match(await alertOf(page, { timeout: 600_000 }), /^tokenizer\.json\b.*JSON/);
  await assertOffers(page, panel, "huge.tok");
});

visit("a Hub id is fetched when asked for, and the page says so", { prepare }, async (page, [panel]) => {
  await paste(page, texts.emoji);
  await panel.getByLabel("Hub id").fill("an/example");
  await assertShows(panel, ids.gpt2.emoji);
  assert.equal(usedNetwork(), false);
  await panel.getByRole("button", { name: "Fetch from huggingface.co" }).click();
  await converted(page, "Fetching an/example from huggingface.co");
  await assertShows(panel, ids["bert-uncased"].emoji);
  assert.equal(await panel.locator("option:checked").textContent(), "example");
});

visit("a conversion says where it reads from, and can be cancelled", { prepare }, async (page, [panel]) => {
  await page.context().route("**/converter/converter.zip", () => {});
  await panel.getByLabel("Hub id").fill("an/example");
  for (const [start, notice] of [
    [() => panel.locator("input.folder").setInputFiles(`${SOURCES}/model`), "Converting model in this page"],
    [() => panel.getByLabel("Hub id").press("Enter"), "Fetching an/example from huggingface.co"],
  ]) {
    const [worker] = await Promise.all([page.waitForEvent("worker"), start()]);
    await page.getByText(notice).waitFor();
    await Promise.all([worker.waitForEvent("close"), page.getByRole("button", { name: "Cancel" }).click()]);
    await page.getByText(notice).waitFor({ state: "hidden" });
  }
  assert.deepEqual(await panel.locator("option").allTextContents(), ["gpt2"]);
});
