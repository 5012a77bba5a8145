// `dottok/chat`, documented in types/chat.d.ts.

import code from "../../dist/dottok-chat.js";
import { addOn } from "../add-ons/starting.js";
import * as prompts from "./prompts.js";

/** @import * as Chat from "../../types/chat.js" */

const engineOf = addOn(code);

export const applyChatTemplate = /** @type {typeof Chat.applyChatTemplate} */ (
  (tokenizer, messages, options) => prompts.apply(engineOf(tokenizer), messages, options)
);

/** @type {typeof Chat.inspectChatTemplate} */
export const inspectChatTemplate = (tokenizer, messages, options) =>
  prompts.inspect(engineOf(tokenizer), messages, options);
