import { load } from "dottok";
import { applyChatTemplate } from "dottok/chat/core";
import expected from "./expected.json";

/** What every kind of route must give. */
export async function report(source) {
  const tok = await load(source);
  const ids = Array.from(tok.encode(expected.text));
  const prompt = Array.from(applyChatTemplate(tok, [{ role: "user", content: "Hi" }], { addGenerationPrompt: true }));
  return JSON.stringify({ text: tok.decode(ids), ids, prompt });
}
