// Wires the page: the text, the list of tokenizers, and two panels that show them.

import { element, find } from "./dom.js";
import { Editor } from "./editor.js";
import { size, whole } from "./figures.js";
import { download, openModel, openRuntime } from "./measure.js";
import { Panel } from "./panel.js";
import { SAMPLES } from "./samples.js";

/** @import { Model } from "./measure.js" */

/** Up to this length, the page keeps up with every key. Beyond it, it waits for a pause. */
const INSTANT_LENGTH_MAX = 20_000;
const PAUSE_MS = 150;

const editor = new Editor(updateSoon);
const showIds = find("#show-ids", HTMLInputElement);
const special = find("#special", HTMLInputElement);
const compare = find("#compare", HTMLInputElement);
const panels = [new Panel("First tokenizer"), new Panel("Second tokenizer")];
const runtime = download("dottok.wasm").then(openRuntime);

/**
 * In the order of the panels' menus. Each opens its file when it is first shown.
 * @type {(() => Promise<Model>)[]}
 */
const models = [];
let latestUpdate = 0;
let pauseTimer = 0;

/** @type {(error: unknown, subject?: string) => void} */
function report(error, subject) {
  const message = error instanceof Error ? error.message : `${error}`;
  find("#problem").textContent = subject ? `${subject}: ${message}` : message;
  find("#problem").scrollIntoView({ block: "nearest" });
}

/** @type {(name: string, open: () => Promise<Model>) => void} */
function addModel(name, open) {
  /** @type {Promise<Model> | undefined} */
  let model;
  models.push(() => (model ??= open()));
  for (const { select } of panels) select.append(element("option", "", name.replace(/\.tok$/, "")));
}

async function update() {
  const thisUpdate = ++latestUpdate;
  const { text } = editor;
  const input = { text, sizeBytes: new TextEncoder().encode(text).length, addSpecialTokens: special.checked };
  find("#text-size").textContent = input.sizeBytes < 1000 ? `${whole(input.sizeBytes)} bytes` : size(input.sizeBytes);
  panels[1].root.hidden = !compare.checked;
  for (const panel of panels.filter(({ root, select }) => !root.hidden && select.selectedIndex >= 0)) {
    try {
      const model = await models[panel.select.selectedIndex]();
      if (thisUpdate == latestUpdate) panel.show(model, input);
    } catch (error) {
      if (thisUpdate == latestUpdate) panel.fail(error);
    }
  }
}

function updateSoon() {
  clearTimeout(pauseTimer);
  pauseTimer = window.setTimeout(update, editor.text.length > INSTANT_LENGTH_MAX ? PAUSE_MS : 0);
}

/**
 * Shows the first file in the panel, and a second in the other.
 * @type {(files: File[], panel: Panel) => Promise<void>}
 */
async function openFiles(files, panel) {
  find("#problem").textContent = "";
  const targets = files.length > 1 ? [...panels] : [panel];
  for (const file of files) {
    try {
      const model = await openModel(file, await runtime);
      addModel(file.name, async () => model);
      const target = targets.shift();
      if (target) target.select.selectedIndex = models.length - 1;
      if (target == panels[1]) compare.checked = true;
    } catch (error) {
      report(error, file.name);
    }
  }
  await update();
}

async function addServedModels() {
  /** @type {{ name: string, url: string }[]} */
  const served = JSON.parse(await (await download("tokenizers.json")).text());
  for (const { name, url } of served) addModel(name, async () => openModel(await download(url), await runtime));
  if (served.length > 1) {
    panels[1].select.selectedIndex = 1;
    compare.checked = true;
  }
}

for (const [name, sample] of Object.entries(SAMPLES)) {
  const button = element("button", "", name);
  button.onclick = () => {
    editor.text = sample;
    update();
  };
  find("#samples").append(button);
}

for (const panel of panels) {
  panel.select.onchange = update;
  panel.picker.onchange = () => {
    openFiles([...(panel.picker.files ?? [])], panel);
    // Otherwise, choosing the same file again would be no change.
    panel.picker.value = "";
  };
  find("#panels").append(panel.root);
}

special.onchange = compare.onchange = update;
showIds.onchange = () => document.body.classList.toggle("without-ids", !showIds.checked);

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
  const panel = panels.find(({ root }) => event.composedPath().includes(root)) ?? panels[models.length ? 1 : 0];
  openFiles([...event.dataTransfer.files], panel);
};

editor.text = SAMPLES.Mixed;
panels[1].root.hidden = true;
Promise.all([runtime, addServedModels()]).then(update, report);
