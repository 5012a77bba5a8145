// As app.js, with the Turbo Module.

import { TokError, bundled, fromBytes } from "my-tokenizer";
import { report } from "./conformance/bundled.js";

function failure(work) {
  try {
    work();
  } catch (error) {
    return error instanceof TokError && error.message;
  }
}

async function facts() {
  const tok = await bundled("gpt2");
  return JSON.stringify({
    backend: tok.backend,
    // JSI loses each of these unless care is taken.
    awkward: escape(tok.decode(tok.encode("\ufeffa\0b\ud83dc"))),
    notTok: failure(() => fromBytes(new Uint8Array(100))),
  });
}

facts()
  .then(print)
  .then(report)
  .then(print, (error) => print(`${error}\n${error.stack}`));
