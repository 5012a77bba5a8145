// `dottok/chat`, documented in types/chat.d.ts.

import code from "../../dist/dottok-chat.js";
import { shared } from "../error.js";
import * as prompts from "./prompts.js";
import * as replies from "./reply.js";
import { chatAddOn } from "./starting.js";

/** @import * as Chat from "../../types/chat.js" */

const engineOf = chatAddOn(code);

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
  replies.createReply(engineOf(tokenizer), promptIds, options, (...given) => shared.replyMasks?.(tokenizer, ...given));

/** @type {typeof Chat.parseResponse} */
export const parseResponse = (tokenizer, ids, options) => replies.parse(engineOf(tokenizer), ids, options);
