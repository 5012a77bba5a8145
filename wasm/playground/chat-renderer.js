// The page's one link to the chat module, which is downloaded when the chat view first needs it.

import { inspectChatTemplate } from "../src/chat/rendering.js";
import { instantiateAsync } from "../src/starting.js";
import { untilSuccess } from "./library.js";
import { download } from "./measure.js";

/** @import { Tokenizer } from "../types/core.js" */
/** @import { Message } from "./conversation.js" */
/** @typedef {{ text: string, ids: Uint32Array, offsets: Uint32Array, trusted: ArrayLike<number> }} Prompt */

const start = untilSuccess(async () => instantiateAsync(await (await download("dottok-chat.wasm")).arrayBuffer()));

/** @type {(tokenizer: Tokenizer, messages: Message[], options: { addGenerationPrompt: boolean }) => Promise<Prompt>} */
export async function inspectChat(tokenizer, messages, options) {
  const instance = await start();
  return inspectChatTemplate(() => instance, tokenizer, messages, options);
}
