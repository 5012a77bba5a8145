// `dottok/core/chat`: chat and constraints for a tokenizer whose own module has them. It carries no module.

import { refuse } from "./arguments.js";
import * as prompts from "./chat/prompts.js";
import * as replies from "./chat/reply.js";
import { createMatcher, createReplyMasks } from "./constraints/matcher.js";

/** @import { Engine } from "./engine.js" */

/** @type {(call: (engine: Engine, ...rest: any[]) => unknown) => (tokenizer: any, ...rest: any[]) => unknown} */
const onItsEngine =
  (call) =>
  (tokenizer, ...rest) =>
    call(tokenizer?.engine ?? refuse("the first argument", "a tokenizer", tokenizer), ...rest);

export const applyChatTemplate = onItsEngine(prompts.apply);
export const inspectChatTemplate = onItsEngine(prompts.inspect);
export const prepareChat = onItsEngine(prompts.prepare);
export const chatFeatures = onItsEngine(prompts.features);
export const parseResponse = onItsEngine(replies.parse);
export const matcher = onItsEngine(createMatcher);
export const replyStream = onItsEngine((engine, promptIds, options) =>
  replies.createReply(engine, promptIds, options, (...given) => createReplyMasks(engine, ...given)),
);
