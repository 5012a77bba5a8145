/* global cpuMilliseconds */
// Prints what tests/measure_react_native.py makes its table of.

import { bundled } from "my-tokenizer";
import { replyStream } from "my-tokenizer/chat";
import { matcher } from "my-tokenizer/constraints";
import { documents, instance, schema } from "./texts.js";

/** For each of the items. */
function millisecondsOf(items, work) {
  const start = cpuMilliseconds();
  items.forEach((item) => work(item));
  return (cpuMilliseconds() - start) / items.length;
}

/** Every text is new to the tokenizer when it is timed, so that its cache is no warmer than in an app. */
async function measure() {
  const start = cpuMilliseconds();
  const tok = await bundled();
  tok.encode("Hello");
  const row = { backend: tok.backend, open: cpuMilliseconds() - start };
  for (const [language, texts] of Object.entries(documents)) row[language] = millisecondsOf(texts, tok.encode);

  const ids = Array.from(tok.encode(documents.english[0]));
  row.decodeStep = millisecondsOf(ids, tok.decodeStream().step);
  row.replyStep = millisecondsOf(ids, replyStream(tok, []).step);

  const logits = new Float32Array(tok.vocabSize);
  const constraint = matcher(tok, { jsonSchema: schema });
  row.mask = millisecondsOf(Array.from(tok.encode(instance)), (id) => {
    constraint.maskLogits(logits);
    if (!constraint.accept(id)) throw new Error("the instance was refused");
  });
  print(JSON.stringify(row));
}

measure().catch((error) => print(error));
