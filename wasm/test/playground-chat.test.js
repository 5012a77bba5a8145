// The playground's chat view, with SmolLM2, GPT-2 and Qwen3 in the menu.

import assert from "node:assert/strict";
import { assertShows, chats, toolRound, visit } from "./playground-visit.js";

const textOf = async (panel, kind) => (await panel.locator(`.token.${kind} .label`).allTextContents()).join("");

const contents = (page) => page.locator("#messages textarea").evaluateAll((boxes) => boxes.map(({ value }) => value));

async function startChat(page, messages) {
  await page.getByRole("radio", { name: "Chat" }).check();
  for (const [index, text] of messages.entries()) {
    if (index > 1) await page.getByRole("button", { name: "Add a message" }).click();
    await page.getByLabel(`Message ${index + 1}`, { exact: true }).fill(text);
  }
}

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

visit("a double click removes one message, and that can be undone", {}, async (page) => {
  await startChat(page, ["a", "b", "c", "d"]);
  await page.getByLabel("Remove message 2").dblclick();
  assert.deepEqual(await contents(page), ["a", "c", "d"]);
  await page.getByLabel("Remove message 3").click();
  const undo = page.getByRole("button", { name: "Undo" });
  await undo.click();
  await undo.click();
  assert.deepEqual(await contents(page), ["a", "b", "c", "d"]);
  assert.equal(await undo.isVisible(), false);
});

visit("turns can be inserted and moved", {}, async (page, [panel]) => {
  await startChat(page, ["a", "b", "c"]);
  await page.getByLabel("Insert before message 3").click();
  await page.keyboard.type("new");
  await page.getByLabel("Move message 1 down").click();
  await page.getByLabel("Move message 4 up").focus();
  for (let press = 0; press < 5; press++) await page.keyboard.press("Enter");
  assert.deepEqual(await contents(page), ["c", "b", "a", "new"]);
  await panel.locator(":scope[aria-busy=false] .token.text").first().getByText("c", { exact: true }).waitFor();
  assert.equal(await textOf(panel, "text"), "cbanew");
});

visit("in a long list, adding is at the end and removing doesn't scroll", {}, async (page) => {
  await startChat(page, [..."abcdefghijklmnopqrstuvwxyz"]);
  const top = async (target) => (await target.boundingBox()).y;
  const add = page.getByRole("button", { name: "Add a message" });
  assert.ok((await top(add)) > (await top(page.getByLabel("Message 26", { exact: true }))));

  const above = page.getByLabel("Message 24", { exact: true });
  const before = await top(above);
  await page.getByLabel("Remove message 25").click();
  assert.equal(await top(above), before);
  assert.ok(await page.evaluate(() => scrollY > 500));
});

visit("the tokens follow the typing", {}, async (page, [panel]) => {
  await startChat(page, ["one ".repeat(700), "two"]);
  for (const [number, word, range] of [
    [2, "zebra", /^501–/],
    [1, "apple", /^1–500/],
  ]) {
    await page.getByLabel(`Message ${number}`, { exact: true }).press("ControlOrMeta+Home");
    await page.keyboard.type(`${word} `);
    await panel.locator(":scope[aria-busy=false] .range").getByText(range).waitFor();
    assert.ok((await textOf(panel, "text")).includes(word));
  }
});

visit("a notice goes with its message", {}, async (page) => {
  await startChat(page, ["a", ""]);
  await page.evaluate(() => navigator.clipboard.writeText("one\r\ntwo"));
  await page.keyboard.press("ControlOrMeta+V");
  await page.getByText("Changed the pasted line endings").waitFor();
  await page.getByLabel("Remove message 2").click();
  assert.equal(await page.locator("#chat-note").textContent(), "");
});

visit("a tool round: tools, a parsed reply, and the reply as the next turn", {}, async (page, [panel]) => {
  await panel.getByLabel("Tokenizer").selectOption("qwen3");
  await startChat(page, ["Be brief.", "Rain?"]);
  const tools = page.getByRole("textbox", { name: "Tools" });
  await tools.fill("[{");
  await panel.getByText("The tools are not valid JSON").waitFor();
  await page.getByRole("button", { name: "Example" }).click();
  await panel.locator(".token", { hasText: "_weather" }).waitFor();
  await tools.fill(toolRound.tools);
  await assertShows(panel, toolRound.asked);

  const parsed = panel.getByLabel("Parsed reply");
  const rows = () => parsed.locator("dt, dd").allTextContents();
  const replyBox = page.getByRole("textbox", { name: "Reply" });
  await replyBox.fill('<b>Hm</b><tool_call>\n{"name": "wea');
  await parsed.getByText("broken call").waitFor();
  assert.equal((await rows())[1], "<b>Hm</b>");

  await replyBox.fill(toolRound.reply);
  await parsed.getByText("tool_calls").waitFor();
  const expected = ["reasoning", "Look it up.", "tool call", 'weather({"city":"Oslo"})', "finish reason", "tool_calls"];
  assert.deepEqual(await rows(), expected);

  await page.reload();
  await panel.getByLabel("Tokenizer").selectOption("qwen3");
  await assertShows(panel, toolRound.asked);
  await parsed.getByRole("button").click();
  await page.getByRole("button", { name: "Add a message" }).click();
  await page.keyboard.type("dry");
  await page.getByLabel("Role 4").selectOption("tool");
  await assertShows(panel, toolRound.answered);
  assert.equal(await parsed.isVisible(), false);
});

visit("a reload keeps the conversation and the view", {}, async (page, [panel]) => {
  await startChat(page, ["Rain?", "No."]);
  await page.getByLabel("Role 1").selectOption("user");
  await page.getByLabel("Role 2").selectOption("assistant");
  await page.reload();
  await assertShows(panel, chats.prompted);
});
