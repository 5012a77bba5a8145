// An exported playground with three tokenizers, on a connection that is slow or fails.

import assert from "node:assert/strict";
import { assertShows, ids, paste, texts, urlOf, visit } from "./playground-visit.js";

const reset = (route) => route.abort("connectionreset");

async function assertNoFigures(panel) {
  assert.doesNotMatch((await panel.locator("dd, .vocabulary").allTextContents()).join(), /\d/);
  assert.equal(await panel.locator(".token").count(), 0);
  assert.equal(await panel.getByRole("button", { name: "Copy ids" }).count(), 0);
}

/** Gives the route of the next request for `pattern`, which waits until it is told what to do. */
async function hold(page, pattern, request) {
  let arrived;
  const route = new Promise((resolve) => (arrived = resolve));
  await page.route(pattern, arrived, { times: 1 });
  await request();
  return route;
}

visit("a slow tokenizer shows as loading, and a failed one can be retried", {}, async (page, [left, right]) => {
  const route = await hold(page, await urlOf("t5"), () => left.getByLabel("Tokenizer").selectOption("t5"));
  await left.getByText("Loading t5…").waitFor();
  await paste(page, texts.emoji);
  await assertShows(right, ids["bert-uncased"].emoji);
  await assertNoFigures(left);

  await reset(route);
  await left.getByText(/Could not load t5: cannot fetch \w+\.tok/).waitFor();
  await assertNoFigures(left);
  await left.getByRole("button", { name: "Retry" }).click();
  await assertShows(left, ids.t5.emoji);
});

visit("a late answer doesn't replace a newer choice", {}, async (page, [left, right]) => {
  await paste(page, texts.emoji);
  const route = await hold(page, await urlOf("t5"), () => left.getByLabel("Tokenizer").selectOption("t5"));
  await left.getByLabel("Tokenizer").selectOption("gpt2");
  await right.getByLabel("Tokenizer").selectOption("t5");
  await route.continue();
  await assertShows(right, ids.t5.emoji);
  await assertShows(left, ids.gpt2.emoji);
});

for (const file of ["tokenizers.json", "dottok.wasm"]) {
  const prepare = (page) => page.route(`**/${file}`, reset);
  visit(`the page recovers when ${file} fails at first`, { prepare }, async (page, [panel]) => {
    await panel.getByText(`cannot fetch ${file}`).waitFor();
    await assertNoFigures(panel);
    await page.unrouteAll();
    await panel.getByRole("button", { name: "Retry" }).click();
    await panel.locator(".token").first().waitFor();
  });
}
