// From a conversation to a prompt.

import * as abi from "../abi.js";
import { optionsTree } from "../add-ons/value-tree.js";
import { checkNames, integers, isOn, refuse } from "../arguments.js";
import { checked } from "../engine.js";

/** @import { Engine, Reply } from "../engine.js" */
/** @import * as Chat from "../../types/chat.js" */

const OPTIONS = ["tools", "addGenerationPrompt", "continueFinalMessage", "variables", "chatTemplate", "now"];
/** CALL_CHAT_INSPECT gives these words for each token. */
const [ID, START, END, IS_ASSISTANT, IS_TRUSTED, TOKEN_WORDS] = [0, 1, 2, 3, 4, 5];

/** @type {(messages: Chat.Messages, options: Record<string, any>) => Uint8Array} */
function requestTree(messages, options) {
  const date = options.now ?? new Date();
  if (!date.getTime || isNaN(date.getTime())) refuse("now", "a valid Date", date);
  const day = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  const time = [date.getHours(), date.getMinutes(), date.getSeconds(), 1000 * date.getMilliseconds()];
  return optionsTree({ ...options, messages, now: [...day, ...time] });
}

/** @type {(engine: Engine, messages: Chat.Messages, options?: Chat.ChatOptions) => unknown} */
export function apply(engine, messages, options = {}) {
  checkNames(options, [...OPTIONS, "tokenize", "returnAssistantTokensMask"]);
  const request = { value: requestTree(messages, options) };
  if (!isOn(options, "tokenize", true)) return engine.call(abi.CALL_CHAT_TEXT, request, String).data;
  if (!isOn(options, "returnAssistantTokensMask")) return engine.call(abi.CALL_CHAT, request, Uint32Array).data;
  const { data, words } = engine.call(abi.CALL_CHAT_MASK, request, Uint32Array);
  return { ids: data, mask: new Uint8Array(words) };
}

/** @type {(engine: Engine, messages: Chat.Messages, options?: Chat.ChatOptions) => Chat.Inspection} */
export function inspect(engine, messages, options = {}) {
  checkNames(options, OPTIONS);
  /** @type {(returnAssistantTokensMask: boolean) => Reply<string>} */
  const attempt = (returnAssistantTokensMask) => {
    const value = requestTree(messages, { ...options, returnAssistantTokensMask });
    return engine.attempt(abi.CALL_CHAT_INSPECT, { value, flags: abi.UNIT_UTF16 }, String);
  };
  // Most templates mark nothing as the assistant's, and so refuse a mask.
  const masked = attempt(true);
  const { data, words } = masked.status ? checked(attempt(false)) : masked;
  const columns = (/** @type {number[]} */ ...wanted) => words.filter((_, at) => wanted.includes(at % TOKEN_WORDS));
  return {
    text: data,
    ids: columns(ID),
    offsets: columns(START, END),
    mask: new Uint8Array(columns(IS_ASSISTANT)),
    trusted: new Uint8Array(columns(IS_TRUSTED)),
  };
}

/** @type {(engine: Engine, messages: Chat.Messages, options?: Chat.PrepareOptions) => Chat.PreparedChat} */
export function prepare(engine, messages, options = {}) {
  checkNames(options, [...OPTIONS, "maxTokens", "cachedIds"]);
  const { cachedIds, ...rest } = options;
  const request = { value: requestTree(messages, rest), ids: integers(cachedIds ?? [], "cachedIds") };
  const { data, words } = engine.call(abi.CALL_PREPARE_CHAT, request, Uint32Array);
  return { ids: data, reused: words[0], dropped: words[1] };
}

/** @type {(engine: Engine) => Chat.ChatFeatures} */
export function features(engine) {
  const { parallel_calls, system_role, ...rest } = JSON.parse(engine.call(abi.CALL_CHAT_FEATURES, {}, String).data);
  return { ...rest, parallelCalls: parallel_calls, systemRole: system_role };
}
