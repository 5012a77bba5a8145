// The caller's arguments, checked, as the request that the core takes.

import { array, choice, flagsOf, refuse, string } from "../arguments.js";
import { fail } from "../error.js";

/** @import { ChatOptions } from "../../types/chat.js" */

const OPTIONS = [
  "tools",
  "addGenerationPrompt",
  "continueFinalMessage",
  "tokenize",
  "variables",
  "chatTemplate",
  "returnAssistantTokensMask",
  "now",
];

/** @type {(value: any, name: string) => Record<string, any>} */
const record = (value, name) =>
  value && typeof value == "object" && !Array.isArray(value) ? value : refuse(name, "an object", value);

/** @typedef {ReturnType<typeof toRequest>} Request */

/**
 * @param {readonly unknown[]} messages
 * @param {ChatOptions} options
 */
export const toRequest = (messages, options = {}) => {
  flagsOf(options, OPTIONS);
  const now = options.now ?? new Date();
  if (!now.getTime || isNaN(now.getTime())) refuse("now", "a valid Date", now);
  const request = {
    messages: array(messages, "messages").map((message) => record(message, "a message")),
    tools: options.tools == null ? null : array(options.tools, "tools"),
    variables: record(options.variables ?? {}, "variables"),
    chat_template: options.chatTemplate == null ? null : string(options.chatTemplate, "the chat template"),
    add_generation_prompt: !!choice(options, "addGenerationPrompt"),
    continue_final_message: !!choice(options, "continueFinalMessage"),
    return_assistant_tokens_mask: !!choice(options, "returnAssistantTokensMask"),
    tokenize: !choice(options, "tokenize", [true, false]),
    now: [
      now.getFullYear(),
      now.getMonth() + 1,
      now.getDate(),
      now.getHours(),
      now.getMinutes(),
      now.getSeconds(),
      now.getMilliseconds() * 1000,
    ],
  };
  if (request.continue_final_message && request.add_generation_prompt) {
    fail("continueFinalMessage and addGenerationPrompt exclude each other; choose one");
  }
  if (request.return_assistant_tokens_mask && !request.tokenize) {
    fail("returnAssistantTokensMask needs the ids; leave out tokenize: false");
  }
  return request;
};
