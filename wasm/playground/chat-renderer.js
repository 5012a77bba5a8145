// The page's one link to the chat module, which is downloaded when the chat view first needs it.

import { addOn } from "../src/add-ons/starting.js";
import { inspect } from "../src/chat/prompts.js";
import { untilSuccess } from "./library.js";
import { download } from "./measure.js";

/** @import { Tokenizer } from "../types/core.js" */
/** @import { Message } from "./conversation.js" */
/** @typedef {{ text: string, ids: Uint32Array, offsets: Uint32Array, trusted: ArrayLike<number> }} Prompt */

const start = untilSuccess(async () => {
  const module = await WebAssembly.compile(await (await download("dottok-chat.wasm")).arrayBuffer());
  return addOn(() => module);
});

/** @type {(tokenizer: Tokenizer, messages: Message[], options: { addGenerationPrompt: boolean }) => Promise<Prompt>} */
export async function inspectChat(tokenizer, messages, options) {
  const engineOf = await start();
  return inspect(engineOf(tokenizer), messages, options);
}
