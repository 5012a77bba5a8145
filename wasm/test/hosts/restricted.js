// A page that can't run WASM, or can't start it synchronously. The query string says what is taken away.

import "./restrictions.js";
import * as dottok from "dottok";
import * as chat from "dottok/chat/core";
import * as noWasm from "dottok/no-wasm";
import * as noWasmChat from "dottok/no-wasm/chat/core";

const outcome = (work) =>
  work().catch((error) => `${error instanceof dottok.TokError && "TokError"}: ${error.message}`);

async function use({ load }, { applyChatTemplate }) {
  const tok = await load("/smollm2.tok.gz");
  return Array.from(applyChatTemplate(tok, [{ role: "user", content: "Hi" }], { addGenerationPrompt: true }));
}

(async () => {
  const bytes = await (await fetch("/smollm2.tok")).arrayBuffer();
  const report = JSON.stringify({
    load: await outcome(() => use(dottok, chat)),
    fromBytes: await outcome(async () => dottok.fromBytes(bytes).vocabSize),
    noWasm: await outcome(() => use(noWasm, noWasmChat)),
  });
  await fetch("/report", { method: "POST", body: report });
  document.querySelector("output").textContent = report;
})();
