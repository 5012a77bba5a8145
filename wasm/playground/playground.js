// Wires the page: the input, the list of tokenizers, and two panels that show them.

import { chatEncoder } from "./chat-encoding.js";
import { Conversation } from "./conversation.js";
import { element, find, messageOf, replaceText } from "./dom.js";
import { droppedFiles, nameOf, pickedFiles, sourcesOf } from "./dropping.js";
import { Editor } from "./editor.js";
import { textEncoder } from "./encoding.js";
import { counted, size } from "./figures.js";
import { Library } from "./library.js";
import { Panel } from "./panel.js";
import { CONVERSATION, SAMPLES, TOOLS } from "./samples.js";
import { restore, saveOnLeaving } from "./saving.js";

/** @import { Message } from "./conversation.js" */
/** @import { Source } from "./dropping.js" */
/** @import { Entry } from "./library.js" */
/** @import { Place } from "./token-pages.js" */

/** Up to this length, the page keeps up with every key. Beyond it, it waits for a pause. */
const INSTANT_LENGTH_MAX = 20_000;
const PAUSE_MS = 200;
const LIST_NAME = "the list of tokenizers";

find("#text", HTMLTextAreaElement).value = SAMPLES.Mixed;
const conversation = new Conversation(restore() ?? CONVERSATION, () => updateSoon("change"));
const editor = new Editor(updateSoon);
const tools = find("#tools", HTMLTextAreaElement);
const reply = find("#reply", HTMLTextAreaElement);
const chatting = find("#chatting", HTMLInputElement);
const addPrompt = find("#add-prompt", HTMLInputElement);
const showIds = find("#show-ids", HTMLInputElement);
const addSpecial = find("#add-special", HTMLInputElement);
const matchSpecial = find("#match-special", HTMLInputElement);
const compare = find("#compare", HTMLInputElement);
const library = new Library();
const panels = ["First tokenizer", "Second tokenizer"].map(
  (label) => new Panel(label, { onRetry: retry, onOpen: openChosen, onKeepReply: keepReply }),
);
let pauseTimer = 0;

/** @param {string} message */
function report(message) {
  const problem = find("#problem");
  problem.hidden = !message;
  find("#problem p").textContent = message;
  problem.scrollIntoView({ block: "nearest" });
}

function currentEncoder() {
  if (chatting.checked) {
    const { messages } = conversation;
    return chatEncoder({ messages, tools: tools.value, reply: reply.value, addGenerationPrompt: addPrompt.checked });
  }
  const { text } = editor;
  const sizeBytes = new TextEncoder().encode(text).length;
  find("#text-size").textContent = sizeBytes < 1000 ? counted(sizeBytes, "byte") : size(sizeBytes);
  const options = { addSpecialTokens: addSpecial.checked, splitSpecialTokens: !matchSpecial.checked };
  return textEncoder(text, sizeBytes, options);
}

/** @param {Place} [place] Where the tokens should be in view. */
function update(place) {
  clearTimeout(pauseTimer);
  const encode = currentEncoder();
  panels[1].root.hidden = !compare.checked;
  for (const panel of panels) {
    const entry = library.entries[panel.select.selectedIndex];
    if (entry && !panel.root.hidden) panel.show(entry, encode, place);
  }
}

/** A person's change of anything makes the last complaint old news. */
function change() {
  report("");
  update();
}

/** @param {Place} [place] */
function updateSoon(place) {
  report("");
  clearTimeout(pauseTimer);
  if (library.entries.length) for (const panel of panels) panel.outdate();
  const texts = chatting.checked
    ? [tools.value, reply.value, ...conversation.messages.map(({ content }) => content)]
    : [editor.text];
  pauseTimer = window.setTimeout(update, texts.join("").length > INSTANT_LENGTH_MAX ? PAUSE_MS : 0, place);
}

function retry() {
  if (library.entries.length) change();
  else start();
}

/**
 * Brings the menus up to date, and shows each entry in the panel of the same place.
 * @type {(entries: Entry[], targets: Panel[]) => void}
 */
function choose(entries, targets) {
  for (const { select } of panels) {
    for (const { name } of library.entries.slice(select.length)) select.add(new Option(name));
  }
  for (const [place, entry] of entries.slice(0, targets.length).entries()) {
    targets[place].select.selectedIndex = library.entries.indexOf(entry);
    if (targets[place] == panels[1]) compare.checked = true;
  }
  update();
}

/** @type {(sources: Promise<Source[]> | Source[], panel: Panel) => Promise<void>} */
async function open(sources, panel) {
  report("");
  const entries = [];
  /** @type {string[]} */
  const problems = [];
  try {
    for (const source of await sources) {
      const name = nameOf(source);
      const entry = await library.addSource(source).catch((error) => {
        const message = messageOf(error);
        problems.push(message.startsWith(name) ? message : `${name}: ${message}`);
      });
      if (entry) entries.push(entry);
    }
    if (!(await sources).length) problems.push("The folder is empty.");
  } catch (error) {
    problems.push(`Could not read the files: ${messageOf(error)}`);
  }
  choose(entries, entries.length > 1 ? panels : [panel]);
  report(problems.join("\n"));
}

/** @type {(chosen: File[] | string, panel: Panel) => void} */
function openChosen(chosen, panel) {
  if (chosen.length) open(typeof chosen == "string" ? [chosen] : sourcesOf(pickedFiles(chosen)), panel);
}

/** @param {Message} message */
function keepReply(message) {
  reply.value = "";
  conversation.append(message);
}

function applySwitches() {
  document.body.classList.toggle("chatting", chatting.checked);
  document.body.classList.toggle("without-ids", !showIds.checked);
}

async function start() {
  for (const panel of panels) panel.showLoading(LIST_NAME);
  update();
  try {
    const listed = await library.addListed();
    // A file that was opened in the meantime stays on show.
    choose(listed.length == library.entries.length ? listed : [], panels);
    if (!library.entries.length) for (const panel of panels) panel.showEmpty();
  } catch (error) {
    if (!library.entries.length) for (const panel of panels) panel.showFailure(LIST_NAME, error);
  }
}

for (const [name, sample] of Object.entries(SAMPLES)) {
  const button = element("button", "", name);
  button.onclick = () => editor.replace(sample);
  find("#samples").append(button);
}

for (const panel of panels) {
  panel.select.onchange = change;
  find("#panels").append(panel.root);
}

find("#views").onchange = () => {
  applySwitches();
  report("");
  for (const panel of panels) panel.forget();
  update(0);
};
addPrompt.onchange = addSpecial.onchange = matchSpecial.onchange = compare.onchange = change;
showIds.onchange = applySwitches;
tools.oninput = () => updateSoon("change");
reply.oninput = () => updateSoon();
find("#sample-tool").onclick = () => replaceText(tools, TOOLS);
find("#problem button").onclick = () => report("");

document.ondragover = (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  document.body.classList.remove("dragging");
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  // A file that lands on no panel is compared with the one on show.
  const beside = panels[library.entries.length ? 1 : 0];
  const panel = panels.find(({ root }) => event.composedPath().includes(root)) ?? beside;
  open(droppedFiles(event.dataTransfer).then(sourcesOf), panel);
};

find("#not-started").remove();
applySwitches();
saveOnLeaving(() => conversation.messages);
start();
