// Wires the page: the input, the list of tokenizers, and two panels that show them.

import { chatEncoder } from "./chat-encoding.js";
import { Conversation } from "./conversation.js";
import { element, find, messageOf } from "./dom.js";
import { Editor } from "./editor.js";
import { textEncoder } from "./encoding.js";
import { counted, size } from "./figures.js";
import { Library } from "./library.js";
import { Panel } from "./panel.js";
import { CONVERSATION, SAMPLES } from "./samples.js";

/** @import { Entry } from "./library.js" */

/** Up to this length, the page keeps up with every key. Beyond it, it waits for a pause. */
const INSTANT_LENGTH_MAX = 20_000;
const PAUSE_MS = 200;
const LIST_NAME = "the list of tokenizers";

const editor = new Editor(SAMPLES.Mixed, updateSoon);
const conversation = new Conversation(CONVERSATION, updateSoon);
const chatting = find("#chatting", HTMLInputElement);
const addPrompt = find("#add-prompt", HTMLInputElement);
const showIds = find("#show-ids", HTMLInputElement);
const addSpecial = find("#add-special", HTMLInputElement);
const matchSpecial = find("#match-special", HTMLInputElement);
const compare = find("#compare", HTMLInputElement);
const library = new Library();
const panels = ["First tokenizer", "Second tokenizer"].map((label) => new Panel(label, retry));
let pauseTimer = 0;

/** @param {string} message */
function report(message) {
  const problem = find("#problem");
  problem.hidden = !message;
  find("#problem p").textContent = message;
  problem.scrollIntoView({ block: "nearest" });
}

function currentEncoder() {
  if (chatting.checked) return chatEncoder(conversation.messages, addPrompt.checked);
  const { text } = editor;
  const sizeBytes = new TextEncoder().encode(text).length;
  find("#text-size").textContent = sizeBytes < 1000 ? counted(sizeBytes, "byte") : size(sizeBytes);
  const options = { addSpecialTokens: addSpecial.checked, splitSpecialTokens: !matchSpecial.checked };
  return textEncoder(text, sizeBytes, options);
}

/** @param {number} [offset] The place in the text whose tokens should be in view. */
function update(offset) {
  clearTimeout(pauseTimer);
  const encode = currentEncoder();
  panels[1].root.hidden = !compare.checked;
  for (const panel of panels) {
    const entry = library.entries[panel.select.selectedIndex];
    if (entry && !panel.root.hidden) panel.show(entry, encode, offset);
  }
}

/** A person's change of anything makes the last complaint old news. */
function change() {
  report("");
  update();
}

/** @param {number} [offset] */
function updateSoon(offset) {
  report("");
  clearTimeout(pauseTimer);
  if (library.entries.length) for (const panel of panels) panel.outdate();
  const texts = chatting.checked ? conversation.messages.map(({ content }) => content) : [editor.text];
  pauseTimer = window.setTimeout(update, texts.join("").length > INSTANT_LENGTH_MAX ? PAUSE_MS : 0, offset);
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

/** @type {(files: File[], panel: Panel) => Promise<void>} */
async function openFiles(files, panel) {
  const entries = [];
  const problems = [];
  for (const file of files) {
    try {
      entries.push(await library.addFile(file));
    } catch (error) {
      problems.push(`${file.name}: ${messageOf(error)}`);
    }
  }
  choose(entries, entries.length > 1 ? panels : [panel]);
  report(problems.join("\n"));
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
  panel.picker.onchange = () => {
    openFiles([...(panel.picker.files ?? [])], panel);
    // Otherwise, choosing the same file again would be no change.
    panel.picker.value = "";
  };
  find("#panels").append(panel.root);
}

find("#views").onchange = () => {
  document.body.classList.toggle("chatting", chatting.checked);
  report("");
  for (const panel of panels) panel.forget();
  update(0);
};
addPrompt.onchange = addSpecial.onchange = matchSpecial.onchange = compare.onchange = change;
showIds.onchange = () => document.body.classList.toggle("without-ids", !showIds.checked);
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
  openFiles([...event.dataTransfer.files], panels.find(({ root }) => event.composedPath().includes(root)) ?? beside);
};

start();
