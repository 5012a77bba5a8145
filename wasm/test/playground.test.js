// Drives the playground as a person would. tests/web/test_playground.py starts it, and writes the reference's ids.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { launch } from "./chromium.js";

const { texts, ids, markup } = JSON.parse(readFileSync("playground.json", "utf8"));
const url = process.env.PLAYGROUND_URL;
const browser = await launch();
after(() => browser.close());

/** Runs `body` on a fresh page, which must raise no error and no dialog. */
const visit = (name, options, body) =>
  test(name, async () => {
    const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"], ...options });
    const surprises = [];
    page.on("pageerror", (error) => surprises.push(error.message));
    page.on("console", (message) => message.type() == "error" && surprises.push(message.text()));
    page.on("dialog", (dialog) => surprises.push(dialog.message()) && dialog.dismiss());
    await page.goto(url);
    await page.locator(".token").first().waitFor();
    await body(page, await page.locator(".panel").all());
    await page.close();
    assert.deepEqual(surprises, []);
  });

async function paste(page, text) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.getByLabel("Text", { exact: true }).focus();
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.press("ControlOrMeta+V");
}

async function drop(page, target, name, bytes) {
  const dataTransfer = await page.evaluateHandle(
    ([name, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
      return transfer;
    },
    [name, bytes.toString("base64")],
  );
  await target.dispatchEvent("drop", { dataTransfer });
}

const counted = (panel, count) => panel.locator(`.count:text-is("${count.toLocaleString("en")}")`).waitFor();
const shownIds = async (panel) => (await panel.locator(".token small").allTextContents()).join(" ");
const shownText = async (panel) => (await panel.locator(".token .label").allTextContents()).join("");

async function assertShows(panel, expected) {
  await counted(panel, expected.length);
  assert.equal(await shownIds(panel), expected.join(" "));
}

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

  await page.locator("textarea").fill("");
  await assertShows(panel, []);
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
  for (const name of ["0.tok", "dottok.wasm"])
    gzipBytes += gzipSync(await (await fetch(url + name)).arrayBuffer()).length;
  const figure = (name) => panel.locator(name).textContent();
  assert.match(await figure(".download"), /^\d+ KB$/);
  assert.ok(Math.abs(parseInt(await figure(".download")) * 1000 - gzipBytes) < gzipBytes / 50);
  assert.match(await figure(".load"), /^[\d.,]+ ms$/);
  assert.match(await figure(".speed:has-text('/')"), /^[\d.,]+ MB\/s$/);
});

visit("a dropped file is compared side by side, and a wrong one is explained", {}, async (page, [left, right]) => {
  await drop(page, page.locator("h1"), "page.tok", Buffer.from("<!DOCTYPE html><html></html>"));
  assert.match(await page.locator("[role=alert]:not(:empty)").textContent(), /page\.tok: .*HTML/);
  assert.equal(await right.isVisible(), false);

  await drop(page, page.locator("h1"), "bert.tok", readFileSync("bert-uncased.tok"));
  await paste(page, texts.emoji);
  await assertShows(left, ids.gpt2.emoji);
  await assertShows(right, ids["bert-uncased"].emoji);
  assert.equal((await left.boundingBox()).y, (await right.boundingBox()).y);
  assert.equal(await page.locator("[role=alert]").textContent(), "");

  await page.getByLabel("Special tokens").uncheck();
  await assertShows(right, ids["bert-uncased"].emoji.slice(1, -1));
});

visit("1 MB of text is counted whole and drawn a page at a time", {}, async (page, [panel]) => {
  assert.ok(Buffer.byteLength(texts.long) > 1e6);
  await paste(page, texts.long);
  await counted(panel, ids.gpt2.long.length);
  assert.equal(await shownIds(panel), ids.gpt2.long.slice(0, 500).join(" "));
  await panel.getByLabel("Next tokens").click();
  assert.equal(await shownIds(panel), ids.gpt2.long.slice(500, 1000).join(" "));

  // The box holds only the start, but selecting all takes the whole text.
  assert.ok((await page.locator("textarea").inputValue()).length < 30_000);
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await page.locator("textarea").press("ControlOrMeta+A");
  await page.keyboard.press("ControlOrMeta+C");
  assert.ok((await page.evaluate(() => navigator.clipboard.readText())) == texts.long);
  await paste(page, texts.markup);
  await assertShows(panel, ids.gpt2.markup);
});

visit("it works by keyboard alone", {}, async (page, [panel]) => {
  const tabTo = async (target) => {
    for (let presses = 0; !(await target.evaluate((element) => element == document.activeElement)); presses++) {
      assert.ok(presses < 20, `Tab never reaches ${target}`);
      await page.keyboard.press("Tab");
    }
  };
  await tabTo(page.locator("textarea"));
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
