// Drives the playground as a person would. tests/web/test_playground.py starts it, and writes the reference's ids.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { after, test } from "node:test";
import { launch } from "./chromium.js";

export const { texts, ids, chats, toolRound, markup } = JSON.parse(readFileSync("playground.json", "utf8"));
export const url = process.env.PLAYGROUND_URL;
/** The browser logs the requests that a test makes fail. */
const EXPECTED = /ERR_CONNECTION_RESET|status of (404|503)|file:|ERR_FAILED/;
const browser = await launch();
after(() => browser.close());

/** Runs `body` on a fresh page, which must raise no error and no dialog. `prepare` runs before it loads. */
export const visit = (name, { prepare, address = url, ...options }, body) =>
  test(name, async () => {
    const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"], ...options });
    const surprises = [];
    page.on("pageerror", (error) => surprises.push(error.message));
    page.on("console", (message) => {
      if (message.type() == "error" && !EXPECTED.test(message.text())) surprises.push(message.text());
    });
    page.on("dialog", (dialog) => surprises.push(dialog.message()) && dialog.dismiss());
    await prepare?.(page);
    await page.goto(address);
    if (!prepare) await page.locator(".token").first().waitFor();
    await body(page, await page.locator(".panel").all());
    await page.close();
    assert.deepEqual(surprises, []);
  });

export async function paste(page, text) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.getByRole("textbox", { name: "Text", exact: true }).focus();
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.press("ControlOrMeta+V");
}

export async function drop(page, target, name, bytes) {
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

/** Drops files or folders from the disk, as the browser itself delivers them. */
export async function dropPaths(page, target, ...paths) {
  await target.scrollIntoViewIfNeeded();
  const { x, y } = await target.boundingBox();
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: paths.map((path) => resolve(path)), dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: x + 5, y: y + 5, data });
  }
}

export const alertOf = (page, options) => page.locator("[role=alert]:not(:empty)").textContent(options);

/** The address of a tokenizer that the site lists. */
export async function urlOf(name) {
  const listed = await (await fetch(`${url}tokenizers.json`)).json();
  return url + listed.find((entry) => entry.name == `${name}.tok`).url;
}

export const counted = (panel, count) =>
  panel.locator(`:scope[aria-busy=false] .count:text-is("${count.toLocaleString("en")}")`).waitFor();
export const shownIds = async (panel) => (await panel.locator(".token small").allTextContents()).join(" ");
export const shownText = async (panel) => (await panel.locator(".token .label").allTextContents()).join("");

export async function assertShows(panel, expected) {
  await counted(panel, expected.length);
  assert.equal(await shownIds(panel), expected.join(" "));
}
