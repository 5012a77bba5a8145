// A conversation's prompt, with the template's tokens told apart from those of the messages.

import { inspectChat } from "./chat-renderer.js";
import { whole } from "./figures.js";

/** @import { Message } from "./conversation.js" */
/** @import { Encoder } from "./encoding.js" */

const NO_TEMPLATE =
  "This tokenizer has no chat template. Convert a chat model, as with " +
  "“dottok convert HuggingFaceTB/SmolLM2-135M-Instruct -o smollm2.tok”, and open that file here.";

/** @type {(messages: Message[], addGenerationPrompt: boolean) => Encoder} */
export const chatEncoder = (messages, addGenerationPrompt) => async (tokenizer) => {
  if (!Object.keys(tokenizer.metadata().chat_templates ?? {}).length) throw new Error(NO_TEMPLATE);
  const { text, ids, offsets, trusted } = await inspectChat(tokenizer, messages, { addGenerationPrompt });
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
  };
};
