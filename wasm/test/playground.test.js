// The playground's tokens, figures and files.

import assert from "node:assert/strict";
import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import {
  alertOf,
  assertShows,
  counted,
  drop,
  dropPaths,
  ids,
  markup,
  paste,
  shownText,
  texts,
  url,
  urlOf,
  visit,
} from "./playground-visit.js";

visit("pasted markup and emoji are shown as text, with their ids", {}, async (page, [panel]) => {
  await paste(page, texts.markup);
  await assertShows(panel, ids.gpt2.markup);
  assert.equal(await shownText(panel), texts.markup);

  await paste(page, texts.emoji);
  await assertShows(panel, ids.gpt2.emoji);
  assert.equal(
    await shownText(panel),
    texts.emoji.replaceAll("\u200d", "‹200D›").replace("\n", "↵").replace("\t", "⇥"),
  );

  await panel.getByRole("button", { name: "Copy ids" }).click();
  await panel.getByText("Copied").waitFor();
  assert.deepEqual(JSON.parse(await page.evaluate(() => navigator.clipboard.readText())), ids.gpt2.emoji);

  await page.locator("#text").fill("");
  await assertShows(panel, []);
  assert.equal(await panel.getByRole("button", { name: "Copy ids" }).isDisabled(), true);
});

visit("a token's text and a file's name are shown as text", {}, async (page, [panel]) => {
  await drop(page, panel, `${markup}.tok`, readFileSync("markup.tok"));
  await paste(page, markup);
  await assertShows(panel, [50257]);
  assert.equal(await shownText(panel), markup);
  assert.equal(await panel.locator("option:checked").textContent(), markup);
  assert.equal(await page.locator("main img").count(), 0);
});

visit("the figures are real", {}, async (page, [panel]) => {
  let gzipBytes = 0;
  for (const address of [await urlOf("gpt2"), `${url}dottok.wasm`])
    gzipBytes += gzipSync(await (await fetch(address)).arrayBuffer()).length;
  const figure = (name) => panel.locator(name).textContent();
  assert.match(await figure(".download"), /^\d+ KB$/);
  assert.ok(Math.abs(parseInt(await figure(".download")) * 1000 - gzipBytes) < gzipBytes / 50);
  assert.match(await figure(".load"), /^[\d.,]+ ms$/);
  assert.match(await figure(".speed:has-text('/')"), /^[\d.,]+ MB\/s$/);
});

visit("a dropped file is compared side by side, and a wrong one is explained", {}, async (page, [left, right]) => {
  await drop(page, page.locator("h1"), "page.tok", Buffer.from("<!DOCTYPE html><html></html>"));
  assert.match(await alertOf(page), /page\.tok: .*HTML/);
  assert.equal(await right.isVisible(), false);

  await drop(page, page.locator("h1"), "bert.tok", readFileSync("bert-uncased.tok"));
  await paste(page, texts.emoji);
  await assertShows(left, ids.gpt2.emoji);
  await assertShows(right, ids["bert-uncased"].emoji);
  assert.equal((await left.boundingBox()).y, (await right.boundingBox()).y);
  assert.equal(await page.locator("[role=alert]").textContent(), "");

  await page.getByLabel("Add start and end tokens").uncheck();
  await assertShows(right, ids["bert-uncased"].emoji.slice(1, -1));
});

visit("a file that is cut short or far too large is called that", {}, async (page, [panel]) => {
  await drop(page, panel, "cut.tok.gz", gzipSync(readFileSync("bert-uncased.tok")).subarray(0, 50_000));
  assert.match(await alertOf(page), /^cut\.tok\.gz: .*cut short/);

  await drop(page, panel, "bomb.tok.gz", gzipSync(Buffer.alloc(2 ** 28 + 1), { level: 1 }));
  await page.getByText("bomb.tok.gz: it unpacks to over 256 MiB").waitFor();

  writeFileSync("huge.tok", "DTOK");
  truncateSync("huge.tok", 2.6e9);
  await dropPaths(page, panel, "huge.tok");
  await page.getByText("huge.tok: 2.6 GB is too large").waitFor();
  rmSync("huge.tok");
});

visit("a reload keeps the text, its line endings and the switches", {}, async (page, [panel]) => {
  await paste(page, texts.crlf);
  await page.getByLabel("Show ids").uncheck();
  await page.reload();
  await assertShows(panel, ids.gpt2.crlf);
  assert.equal(await panel.locator(".token small").first().isVisible(), false);
  assert.equal(await page.getByText("has not started").count(), 0);
});

visit("two files of one name can be told apart, and an error goes with the next success", {}, async (page, [panel]) => {
  await drop(page, panel, "gpt2.tok.gz", gzipSync(readFileSync("bert-uncased.tok")));
  await panel.getByText("30,522 ids").waitFor();
  assert.deepEqual(await panel.locator("option").allTextContents(), ["gpt2", "gpt2 (2)"]);

  for (const succeed of [() => panel.getByLabel("Tokenizer").selectOption("gpt2"), () => paste(page, "a")]) {
    await drop(page, panel, "empty.tok", Buffer.from(""));
    await page.getByRole("alert").waitFor();
    await succeed();
    await page.getByRole("alert").waitFor({ state: "hidden" });
  }
});

visit("unknown tokens are marked, also where they share a chip", {}, async (page, [panel]) => {
  await drop(page, panel, "t5.tok", readFileSync("t5.tok"));
  await paste(page, texts.unknown);
  await assertShows(panel, ids.t5.unknown);
  const idsOf = async (chips) => (await panel.locator(`${chips} small`).allTextContents()).map((ids) => ids.split(" "));
  const marked = await idsOf(".token.unknown");
  assert.equal(marked.length, 4);
  assert.ok(marked.every((ids) => ids.includes("2")) && marked.some((ids) => ids[0] != "2"));
  assert.ok(!(await idsOf(".token:not(.unknown)")).flat().includes("2"));
});

visit("control tokens are marked, and each switch does what it says", {}, async (page, [panel]) => {
  const labels = (kind) => panel.locator(`.token.${kind} .label`).allTextContents();
  await paste(page, texts.control);
  await assertShows(panel, ids.gpt2.control);
  assert.deepEqual(await labels("control"), ["<|endoftext|>"]);
  await page.getByLabel("Match typed special tokens").uncheck();
  await assertShows(panel, ids.gpt2.plain);
  assert.deepEqual(await labels("control"), []);

  await page.getByLabel("Match typed special tokens").check();
  await drop(page, panel, "bert.tok", readFileSync("bert-uncased.tok"));
  await paste(page, "a [SEP] [UNK]");
  await counted(panel, 5);
  assert.deepEqual(await labels("added"), ["[CLS]", "[SEP]"]);
  await page.getByLabel("Add start and end tokens").uncheck();
  await counted(panel, 3);
  assert.deepEqual([await labels("added"), await labels("control")], [[], ["[SEP]", "[UNK]"]]);
});

visit("right-to-left text is drawn in reading order", {}, async (page, [panel]) => {
  await drop(page, panel, "bert.tok", readFileSync("bert-uncased.tok"));
  for (const [text, fromTheLeft] of [
    ["א ב ג", "[SEP] ג ב א [CLS]"],
    ["[MASK] ب ت، ن", "[SEP] ن ، ت ب [MASK] [CLS]"],
    ["one א ב, ג two", "[CLS] one ג , ב א two [SEP]"],
    ["א one two ב 3.14 ג", "[SEP] ג 3 . 14 ב one two א [CLS]"],
    ["one א 12 ב two", "[CLS] one ב 12 א two [SEP]"],
  ]) {
    await paste(page, text);
    await counted(panel, fromTheLeft.split(" ").length);
    const drawn = await panel
      .locator(".token .label")
      .evaluateAll((labels) =>
        labels
          .sort((a, b) => a.getBoundingClientRect().x - b.getBoundingClientRect().x)
          .map((label) => label.textContent),
      );
    assert.equal(drawn.join(" "), fromTheLeft);
  }
});

visit(
  "a tap shows a token's spelling, and ids can be read",
  { hasTouch: true, viewport: { width: 360, height: 740 } },
  async (page, [panel]) => {
    await paste(page, "Hello world");
    await counted(panel, 2);
    await panel.locator(".token").last().tap();
    assert.deepEqual(await panel.locator(".details dd").allInnerTexts(), ["2", "995", "Ġworld", "20 77 6f 72 6c 64"]);
    assert.ok(
      (await panel
        .locator(".token small")
        .first()
        .evaluate((ids) => parseFloat(getComputedStyle(ids).fontSize))) >= 12,
    );
  },
);

visit("it works by keyboard alone", {}, async (page, [panel]) => {
  const tabTo = async (target) => {
    for (let presses = 0; !(await target.evaluate((element) => element == document.activeElement)); presses++) {
      assert.ok(presses < 25, `Tab never reaches ${target}`);
      await page.keyboard.press("Tab");
    }
  };
  await tabTo(page.locator("#text"));
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.type("Hello world");
  await panel.locator(".token").nth(1).getByText("995", { exact: true }).waitFor();

  await tabTo(page.getByLabel("Show ids"));
  await page.keyboard.press("Space");
  assert.equal(await panel.locator(".token small").first().isVisible(), false);

  page.on("filechooser", (chooser) => chooser.setFiles("bert-uncased.tok"));
  await tabTo(panel.getByRole("button", { name: "Open" }));
  await page.keyboard.press("Enter");
  await assertShows(panel, [101, 7592, 2088, 102]);

  await tabTo(panel.getByRole("listbox"));
  for (const [key, id] of [
    ["ArrowRight", "101"],
    ["ArrowRight", "7592"],
    ["End", "102"],
    ["ArrowLeft", "2088"],
  ]) {
    await page.keyboard.press(key);
    assert.equal(await panel.locator(".details .id").textContent(), id);
  }
});

visit("it fits a phone, in the dark", { viewport: { width: 320, height: 640 }, colorScheme: "dark" }, async (page) => {
  await page.getByLabel("Compare").check();
  await drop(page, page.locator("h1"), `${"long".repeat(30)}.tok`, readFileSync("bert-uncased.tok"));
  await paste(page, "-".repeat(200) + "a".repeat(200));
  await counted(page.locator(".panel").last(), 203);
  const { width, background } = await page.evaluate(() => ({
    width: document.documentElement.scrollWidth,
    background: getComputedStyle(document.body).backgroundColor,
  }));
  assert.equal(width, 320);
  assert.ok(Math.max(...background.match(/\d+/g)) < 64, background);
});
