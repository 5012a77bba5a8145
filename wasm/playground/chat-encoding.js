// A conversation's prompt, with the template's tokens told apart from those of the messages, and the reply to it.

import { Json } from "../src/core.js";
import { startChat } from "./chat-renderer.js";
import { messageOf } from "./dom.js";
import { whole } from "./figures.js";

/** @import { Message } from "./conversation.js" */
/** @import { Encoder } from "./encoding.js" */
/** @typedef {{ messages: Message[], tools: string, reply: string, addGenerationPrompt: boolean }} ChatInput */

const NO_TEMPLATE =
  "This tokenizer has no chat template. Open a chat model's folder, or one from the Hub, such as " +
  "HuggingFaceTB/SmolLM2-135M-Instruct.";

/** The core reads the text itself, so that 1.0 and the order of keys stay as they were typed. */
function toolsOf(/** @type {string} */ text) {
  if (!text.trim()) return undefined;
  let tools;
  try {
    tools = JSON.parse(text);
  } catch (error) {
    throw new Error(`The tools are not valid JSON: ${messageOf(error)}`, { cause: error });
  }
  return new Json(Array.isArray(tools) ? text : `[${text}]`);
}

/** @type {(input: ChatInput) => Encoder} */
export const chatEncoder = (input) => async (tokenizer) => {
  if (!Object.keys(tokenizer.metadata().chat_templates ?? {}).length) throw new Error(NO_TEMPLATE);
  const { messages, addGenerationPrompt } = input;
  const tools = toolsOf(input.tools);
  const chat = await startChat(tokenizer);
  const { text, ids, offsets, trusted } = chat.inspect(messages, { tools, addGenerationPrompt });

  function readReply() {
    // The prompt may have opened the reasoning for the model.
    const prompt = chat.inspect(messages, { tools, addGenerationPrompt: true });
    const stream = chat.replyStream(prompt.ids, { tools });
    stream.extend(tokenizer.encode(input.reply, { addSpecialTokens: false, continuation: true }));
    stream.finish();
    const { message, brokenCalls, finishReason } = stream;
    return { message, brokenCalls, finishReason };
  }

  return {
    tokenizer,
    text,
    ids,
    offsets,
    kindAt(index) {
      if (!trusted[index]) return ids[index] === tokenizer.unkTokenId ? "unknown" : "text";
      return tokenizer.controlTokenIds.includes(ids[index]) ? "control" : "template";
    },
    note: `${whole(ids.filter((_, index) => !trusted[index]).length)} from messages`,
    speed: async () => ["–", "for text only"],
    readReply: input.reply ? readReply : undefined,
  };
};
