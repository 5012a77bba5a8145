// Prints what tests/measure_hermes.py makes its table of.

import { bundled, bundledNames } from "my-tokenizer";
import { applyChatTemplate } from "my-tokenizer/chat";
import texts from "./texts.js";

function millisecondsOf(work) {
  const start = Date.now();
  work();
  return Date.now() - start;
}

/** Every text is new to the tokenizer when it is timed, so that its cache is no warmer than in an app. */
async function measure(name) {
  const start = Date.now();
  const tok = await bundled(name);
  const row = { name, open: Date.now() - start };
  for (const [language, documents] of Object.entries(texts.documents)) {
    row[language] = millisecondsOf(() => documents.forEach((text) => tok.encode(text)));
  }
  const ids = Array.from(tok.encode(texts.documents.english[0]));
  const stream = tok.decodeStream();
  row.step = millisecondsOf(() => ids.forEach((id) => stream.step(id))) / ids.length;
  if (tok.metadata().chat_templates) {
    const total = millisecondsOf(() => texts.conversations.forEach((messages) => applyChatTemplate(tok, messages)));
    row.chat = total / texts.conversations.length;
  }
  print(JSON.stringify(row));
}

bundledNames.reduce((done, name) => done.then(() => measure(name)), Promise.resolve()).catch((error) => print(error));
