// `dottok/chat`, documented in types/chat.d.ts.

import code from "../../dist/dottok-chat.js";
import { addOn } from "../add-ons/starting.js";
import { checkNames } from "../arguments.js";
import * as prompts from "./prompts.js";
import { createReply } from "./reply.js";

/** @import * as Chat from "../../types/chat.js" */

const engineOf = addOn(code);

export const applyChatTemplate = /** @type {typeof Chat.applyChatTemplate} */ (
  (tokenizer, messages, options) => prompts.apply(engineOf(tokenizer), messages, options)
);

/** @type {typeof Chat.inspectChatTemplate} */
export const inspectChatTemplate = (tokenizer, messages, options) =>
  prompts.inspect(engineOf(tokenizer), messages, options);

/** @type {typeof Chat.prepareChat} */
export const prepareChat = (tokenizer, messages, options) => prompts.prepare(engineOf(tokenizer), messages, options);

/** @type {typeof Chat.chatFeatures} */
export const chatFeatures = (tokenizer) => prompts.features(engineOf(tokenizer));

/** @type {typeof Chat.replyStream} */
export const replyStream = (tokenizer, promptIds, options) =>
  createReply(engineOf(tokenizer), tokenizer, promptIds, options);

/** @type {typeof Chat.parseResponse} */
export function parseResponse(tokenizer, ids, options = {}) {
  checkNames(options, ["prefix", "tools"]);
  const reply = replyStream(tokenizer, options.prefix ?? [], { tools: options.tools });
  reply.extend(ids);
  reply.finish();
  return reply.message;
}
