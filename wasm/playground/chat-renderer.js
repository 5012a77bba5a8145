// The page's one link to the chat module, which is downloaded when the chat view first needs it.

import { inspect } from "../src/chat/prompts.js";
import { createReply } from "../src/chat/reply.js";
import { chatAddOn } from "../src/chat/starting.js";
import { untilSuccess } from "./library.js";
import { download } from "./measure.js";

/** @import { Tokenizer } from "../types/core.js" */
/** @import * as Chat from "../types/chat.js" */

const start = untilSuccess(async () => {
  const module = await WebAssembly.compile(await (await download("dottok-chat.wasm")).arrayBuffer());
  return chatAddOn(() => module);
});

/** @param {Tokenizer} tokenizer */
export async function startChat(tokenizer) {
  const engine = (await start())(tokenizer);
  return {
    /** @type {(messages: Chat.Messages, options: Chat.ChatOptions) => Chat.Inspection} */
    inspect: (messages, options) => inspect(engine, messages, options),
    /** @type {(promptIds: Uint32Array, options: Pick<Chat.ChatOptions, "tools">) => Chat.ReplyStream} */
    replyStream: (promptIds, options) => createReply(engine, promptIds, options),
  };
}
