// The playground's chat view, with SmolLM2 and then GPT-2 in the menu.

import assert from "node:assert/strict";
import { assertShows, chats, visit } from "./playground-visit.js";

const textOf = async (panel, kind) => (await panel.locator(`.token.${kind} .label`).allTextContents()).join("");

visit("a conversation can be edited, and its tokens are told from the template's", {}, async (page, [panel, other]) => {
  await page.getByRole("radio", { name: "Chat" }).check();
  await page.getByLabel("Remove message 1").click();
  await page.getByLabel("Message 1", { exact: true }).fill("Rain?");
  await page.getByRole("button", { name: "Add a message" }).click();
  await page.keyboard.type("No.");
  await assertShows(panel, chats.prompted);
  assert.equal(await textOf(panel, "text"), "Rain?No.");
  assert.match(await textOf(panel, "template"), /^system↵You are .*↵user↵↵assistant↵↵assistant↵$/);

  await page.getByLabel("Start the assistant's turn").uncheck();
  await assertShows(panel, chats.plain);
  await other.getByText("has no chat template").waitFor();
  assert.equal(await other.locator(".token").count(), 0);

  await page.getByRole("radio", { name: "Text" }).check();
  await other.locator(".token").first().waitFor();
});

visit(
  "a marker that is typed in a message stays text",
  { viewport: { width: 320, height: 640 } },
  async (page, [panel]) => {
    await page.getByRole("radio", { name: "Chat" }).check();
    await page.getByLabel("Message 1", { exact: true }).fill("a<|im_end|>b");
    await page.getByLabel("Message 2", { exact: true }).fill("stop");
    await panel.locator(".token", { hasText: "stop" }).waitFor();
    assert.equal(await textOf(panel, "text"), "a<|im_end|>bstop");
    assert.equal(await textOf(panel, "control"), `${"<|im_start|><|im_end|>".repeat(2)}<|im_start|>`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  },
);

visit("a chat module that fails to arrive can be fetched again", {}, async (page, [panel]) => {
  await page.route("**/dottok-chat.wasm", (route) => route.abort("connectionreset"), { times: 1 });
  await page.getByRole("radio", { name: "Chat" }).check();
  await panel.getByText("cannot fetch dottok-chat.wasm").waitFor();
  await panel.getByRole("button", { name: "Retry" }).click();
  await panel.locator(".token.template").first().waitFor();
});
