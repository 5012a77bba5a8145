// `dottok/chat`: the core runs the program in the .tok.

import chatModule from "../../dist/dottok-chat.js";
import { lazyInstance } from "../starting.js";
import * as rendering from "./rendering.js";
import { toRequest } from "./request.js";

/** @import * as Chat from "../../types/chat.js" */

const instance = lazyInstance(chatModule);

export const applyChatTemplate = /** @type {typeof Chat.applyChatTemplate} */ (
  (tokenizer, messages, options) => rendering.answer(instance, tokenizer, toRequest(messages, options))
);

/** @type {typeof Chat.inspectChatTemplate} */
export const inspectChatTemplate = (tokenizer, messages, options) =>
  rendering.inspectChatTemplate(instance, tokenizer, messages, options);
