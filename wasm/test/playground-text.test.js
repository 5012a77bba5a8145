// The playground's text box, and long texts.

import assert from "node:assert/strict";
import { assertShows, counted, ids, paste, shownIds, texts, visit } from "./playground-visit.js";

visit("1 MB can be seen at any position in one step, and edited with nothing lost", {}, async (page, [panel]) => {
  const { long } = ids.gpt2;
  const box = page.locator("textarea#text");
  const assertPage = async (first) => assert.equal(await shownIds(panel), long.slice(first, first + 500).join(" "));
  assert.ok(Buffer.byteLength(texts.long) > 1e6);
  await paste(page, texts.long);
  await counted(panel, long.length);
  await assertPage(0);
  await panel.getByLabel("Next tokens").click();
  await assertPage(500);
  await panel.getByLabel("Last tokens").click();
  await assertPage(long.length - 1 - ((long.length - 1) % 500));
  await panel.getByLabel("Go to token").fill("123,456");
  await page.keyboard.press("Enter");
  await assertPage(123_000);
  assert.equal(await panel.locator(".details .id").textContent(), `${long[123_455]}`);
  await panel.getByLabel("First tokens").click();
  await assertPage(0);

  await box.press("ControlOrMeta+End");
  await page.keyboard.type("x");
  await counted(panel, long.length + 1);
  assert.ok((await box.inputValue()) == `${texts.long}x`);
  assert.equal(await panel.locator(".token .label").last().textContent(), "x");
  await page.keyboard.press("ControlOrMeta+Z");
  await counted(panel, long.length);
  assert.ok((await box.inputValue()) == texts.long);
});

visit("a new paste starts at the first page", {}, async (page, [panel]) => {
  await paste(page, texts.line.repeat(100));
  await panel.getByLabel("Next tokens").click();
  await paste(page, texts.line.repeat(200));
  await counted(panel, 200 * ids.gpt2.line.length);
  assert.match(await panel.locator(".range").textContent(), /^1–500 of/);
});

visit("Undo brings back the text that a sample replaced", {}, async (page, [panel]) => {
  await paste(page, texts.crlf);
  await page.getByRole("button", { name: "Code" }).click();
  await panel.locator(".token", { hasText: "def" }).waitFor();
  assert.equal(await page.getByLabel("Line endings").inputValue(), "LF");
  await page.locator("#text").press("ControlOrMeta+Z");
  await assertShows(panel, ids.gpt2.crlf);
});

visit("CRLF is kept, and a mixture's change is shown", {}, async (page, [panel]) => {
  const note = page.locator("#text-note");
  await paste(page, texts.crlf);
  await assertShows(panel, ids.gpt2.crlf);
  assert.equal(await note.textContent(), "");
  await page.keyboard.type("x");
  await page.keyboard.press("Backspace");
  await assertShows(panel, ids.gpt2.crlf);
  await page.getByLabel("Line endings").selectOption("LF");
  await assertShows(panel, ids.gpt2.lf);

  await paste(page, "a\nb\r\nc\rd");
  assert.match(await note.textContent(), /^Changed 2 line endings to LF/);

  // As a phone's keyboard pastes.
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.insertText(texts.crlf);
  await assertShows(panel, ids.gpt2.crlf);
  await page.keyboard.insertText("\r\nfour\nfive");
  assert.match(await note.textContent(), /^Changed 1 line ending to CRLF/);
});

visit("one byte is singular", {}, async (page, [panel]) => {
  await paste(page, "a");
  await counted(panel, 1);
  assert.equal(await page.locator("#text-size").textContent(), "1 byte");
  assert.equal(await panel.locator(".count-note").textContent(), "1 byte each");
});
