// `dottok/chat`: prepares a conversation as `transformers` does, renders it, and encodes it as parts.

import { array, choice, flagsOf, refuse, string } from "../arguments.js";
import { TokError, fail } from "../error.js";
import { Trusted } from "../parts.js";
import { compile } from "./interpreter.js";
import { marked, slice, strip, toParts } from "./marked-text.js";

/** @import { ChatOptions } from "../../types/chat.js" */
/** @import { Tokenizer } from "../../types/tokenizer.js" */
/** @import { Marked } from "./marked-text.js" */

const OPTIONS = ["tools", "addGenerationPrompt", "continueFinalMessage", "tokenize", "variables", "chatTemplate"];
/** Marks where the last message ends. The word is that of `transformers`, so a template treats both alike. */
const END_TAG = "CONTINUE_FINAL_MESSAGE_TAG";

/**
 * The template that each tokenizer used last, so that it is parsed once.
 * @type {WeakMap<Tokenizer, { source: string, render: ReturnType<typeof compile> }>}
 */
const lastTemplates = new WeakMap();

/** @type {(value: any, name: string) => Record<string, any>} */
const record = (value, name) =>
  value && typeof value == "object" && !Array.isArray(value) ? value : refuse(name, "an object", value);

/** @type {(data: unknown) => unknown} */
const trust = (data) => (typeof data == "string" ? new Trusted(data) : Array.isArray(data) ? data.map(trust) : data);

/** @type {(stored: Record<string, string>, options: ChatOptions) => string} */
function chooseTemplate(stored, { chatTemplate, tools }) {
  const name = chatTemplate ?? (tools != null && stored.tool_use ? "tool_use" : "default");
  const source = Object.hasOwn(stored, name) ? stored[name] : chatTemplate;
  if (source == null) fail("this .tok has no default chat template; convert the model's folder, or pass chatTemplate");
  // As source, a mistyped name would render as itself, with no conversation.
  if (/^[\w./\\:-]*$/.test(string(source, "the chat template")) && source == chatTemplate) {
    fail(`no chat template is named "${source}"; pass Jinja source, or one of [${Object.keys(stored)}]`);
  }
  return source;
}

/** @type {(message: unknown) => Record<string, any>} */
function normalize(message) {
  const fields = Object.fromEntries(Object.entries(record(message, "a message")).filter(([, value]) => value != null));
  const reasoning = fields.reasoning_content ?? fields.thinking ?? fields.reasoning;
  return reasoning === undefined ? fields : { thinking: reasoning, ...fields, reasoning_content: reasoning };
}

/**
 * Gives the message's last text, and puts the tag after it. The message is our own copy, but its blocks are not.
 * @type {(message: Record<string, any>) => string}
 */
function appendEndTag(message) {
  let [holder, key] = [message, "content"];
  if (Array.isArray(message.content)) {
    const blocks = (message.content = [...message.content]);
    const last = blocks.findLastIndex((block) => block?.text != null);
    if (last >= 0) [holder, key] = [(blocks[last] = { ...blocks[last] }), "text"];
  }
  const isTrusted = holder[key] instanceof Trusted;
  const text = isTrusted ? holder[key].text : string(holder[key], "the text that continueFinalMessage continues");
  holder[key] = isTrusted ? new Trusted(`${text}${END_TAG} `) : `${text}${END_TAG} `;
  return text;
}

/** @type {(rendered: Marked, finalText: string) => Marked} */
function cutAtEndTag(rendered, finalText) {
  const end = rendered.text.lastIndexOf(END_TAG);
  if (end < 0 || !rendered.text.includes(strip(marked(finalText, false), true, true).text)) {
    fail("continueFinalMessage can't be used: the chat template drops or changes the last message");
  }
  // A template that trimmed the tag's space would have trimmed the message too.
  return strip(slice(rendered, 0, end), false, rendered.text[end + END_TAG.length] != " ");
}

/** @type {(tokenizer: Tokenizer, source: string, variables: Record<string, unknown>) => Marked} */
function render(tokenizer, source, variables) {
  try {
    let template = lastTemplates.get(tokenizer);
    if (template?.source != source) lastTemplates.set(tokenizer, (template = { source, render: compile(source) }));
    return template.render(variables);
  } catch (error) {
    if (error instanceof TokError) throw error;
    fail("the chat template failed", error);
  }
}

/** @type {(tokenizer: Tokenizer, messages: readonly unknown[], options?: ChatOptions) => Uint32Array | string} */
export function applyChatTemplate(tokenizer, messages, options = {}) {
  flagsOf(options, OPTIONS);
  if (!tokenizer?.encodeParts) refuse("the first argument", "a tokenizer", tokenizer);
  const continues = choice(options, "continueFinalMessage");
  const addsPrompt = choice(options, "addGenerationPrompt");
  if (continues && addsPrompt) fail("continueFinalMessage and addGenerationPrompt exclude each other; choose one");

  const conversation = array(messages, "messages").map(normalize);
  const last = conversation.at(-1) ?? fail("messages is empty; give at least one");
  const finalText = continues ? appendEndTag(last) : undefined;
  const variables = record(options.variables ?? {}, "variables");
  const taken = ["messages", "tools", "add_generation_prompt"].find((name) => name in variables);
  if (taken) fail(`variables must not set ${taken}; pass it as an argument`);

  const { chat_templates, special_tokens } = tokenizer.metadata();
  let rendered = render(tokenizer, chooseTemplate(chat_templates ?? {}, options), {
    documents: null,
    ...Object.fromEntries(Object.entries(special_tokens ?? {}).map(([name, text]) => [name, trust(text)])),
    ...variables,
    messages: conversation,
    tools: options.tools == null ? null : array(options.tools, "tools"),
    add_generation_prompt: !!addsPrompt,
  });
  if (finalText !== undefined) rendered = cutAtEndTag(rendered, finalText);
  return choice(options, "tokenize", [true, false]) ? rendered.text : tokenizer.encodeParts(toParts(rendered)).ids;
}
