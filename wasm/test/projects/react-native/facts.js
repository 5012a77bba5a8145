import { TokError, Trusted, load } from "dottok";
import { applyChatTemplate } from "dottok/chat";
import * as core from "dottok/core";
import * as other from "my-tokenizer";
import gzipped from "./smollm2.js";

const failure = (promise) => promise.catch((error) => error instanceof TokError && error.message);

export async function facts() {
  const bytes = Uint8Array.from(gzipped, (character) => character.charCodeAt(0));
  const tok = await load(bytes);
  return JSON.stringify({
    lacks: ["WebAssembly", "TextEncoder", "TextDecoder"].filter((name) => !globalThis[name]),
    ids: Array.from(tok.encode("Hello 世界 👋")),
    prompt: Array.from(applyChatTemplate(tok, [{ role: "user", content: "Hi" }], { addGenerationPrompt: true })),
    backend: (await other.bundled()).backend,
    shared: Trusted === other.Trusted && TokError === other.TokError,
    core: await failure(core.load(new Uint8Array(8), new Uint8Array(8))),
  });
}
