// `dottok/chat`: the core where it can, and else Jinja's own interpreter.

import { applyChatTemplate as applyInCore } from "./core.js";
import { applyWithJinja } from "./fallback.js";
import { toRequest } from "./request.js";

export { inspectChatTemplate } from "./core.js";

/** @import * as Chat from "../../types/chat.js" */

export const applyChatTemplate = /** @type {typeof Chat.applyChatTemplate} */ (
  (tokenizer, messages, /** @type {any} */ options) => {
    try {
      return applyInCore(tokenizer, messages, options);
    } catch (/** @type {any} */ error) {
      if (!error?.needsJinja || options?.returnAssistantTokensMask) throw error;
    }
    return applyWithJinja(tokenizer, toRequest(messages, options), options?.now);
  }
);
