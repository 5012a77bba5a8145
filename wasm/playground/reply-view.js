// A pasted reply, as one tokenizer parses it.

import { element, find, messageOf } from "./dom.js";

/** @import { ReplyStream } from "../types/chat.js" */
/** @import { Message } from "./conversation.js" */
/** @typedef {Pick<ReplyStream, "message" | "brokenCalls" | "finishReason">} Reply */

/** @type {(reply: Reply) => [name: string, text?: string | null][]} */
const rowsOf = ({ message, brokenCalls, finishReason }) => [
  ["reasoning", message.reasoning_content],
  ["content", message.content],
  ...(message.tool_calls ?? []).map(({ function: call }) =>
    pair("tool call", `${call.name}(${JSON.stringify(call.arguments)})`),
  ),
  ...brokenCalls.map((text) => pair("broken call", text)),
  ["finish reason", finishReason],
];

/** @type {(name: string, text: string) => [string, string]} */
const pair = (name, text) => [name, text];

/**
 * Without `read` there is no reply. A model whose replies can't be parsed still shows its prompt.
 * @type {(root: HTMLElement, read: (() => Reply) | undefined, onKeep: (message: Message) => void) => void}
 */
export function showReply(root, read, onKeep) {
  root.hidden = !read;
  if (!read) return;
  const keep = find("button", HTMLElement, root);
  let rows;
  try {
    const reply = read();
    rows = rowsOf(reply);
    keep.hidden = false;
    keep.onclick = () => onKeep({ ...reply.message });
  } catch (error) {
    rows = [pair("error", messageOf(error))];
    keep.hidden = true;
  }
  find("dl", HTMLElement, root).replaceChildren(
    ...rows.flatMap(([name, text]) => (text ? [element("dt", "", name), element("dd", "", text)] : [])),
  );
}
