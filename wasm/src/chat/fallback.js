// For what the core can't run: prepares a conversation as `transformers` does, and renders it with @huggingface/jinja.

import { string } from "../arguments.js";
import { TokError, fail } from "../error.js";
import { Trusted } from "../parts.js";
import { compile } from "./interpreter.js";
import { marked, slice, strip, toParts } from "./marked-text.js";

/** @import { Tokenizer } from "../../types/tokenizer.js" */
/** @import { Request } from "./request.js" */
/** @import { Marked } from "./marked-text.js" */

const USUAL_ROLES = "system developer user assistant model tool function ipython observation".split(" ");
/** Marks where the last message ends. The word is that of `transformers`, so a template treats both alike. */
const END_TAG = "CONTINUE_FINAL_MESSAGE_TAG";

/**
 * The template that each tokenizer used last, so that it is parsed once.
 * @type {WeakMap<Tokenizer, { source: string, render: ReturnType<typeof compile> }>}
 */
const lastTemplates = new WeakMap();

/** @type {(data: unknown) => unknown} */
const trust = (data) => (typeof data == "string" ? new Trusted(data) : Array.isArray(data) ? data.map(trust) : data);

/** @type {(stored: Record<string, string>, request: Request) => string} */
function chooseTemplate(stored, { chat_template: chatTemplate, tools }) {
  const name = chatTemplate ?? (tools != null && stored.tool_use ? "tool_use" : "default");
  const source = Object.keys(stored).includes(name) ? stored[name] : chatTemplate;
  if (source == null) fail("this .tok has no default chat template; convert the model's folder, or pass chatTemplate");
  // As source, a mistyped name would render as itself, with no conversation.
  if (/^[\w./\\:-]*$/.test(string(source, "the chat template")) && source == chatTemplate) {
    fail(`no chat template is named "${source}"; pass Jinja source, or one of [${Object.keys(stored)}]`);
  }
  return source;
}

/** @type {(message: Record<string, any>) => Record<string, any>} */
function normalize(message) {
  const fields = Object.fromEntries(Object.entries(message).filter(([, value]) => value != null));
  if (USUAL_ROLES.includes(fields.role)) fields.role = new Trusted(fields.role);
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
    const last = blocks.map((block) => block?.text != null).lastIndexOf(true);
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

/**
 * Warns if a token that the template spells together with a role is lost, because that role is untrusted.
 * @type {(tokenizer: Tokenizer, rendered: Marked, withRoles: Marked) => void}
 */
function checkMarkers(tokenizer, { text, mask }, withRoles) {
  for (const id of tokenizer.controlTokenIds) {
    const marker = tokenizer.idToToken(id) ?? "";
    for (let at = -1; marker && (at = text.indexOf(marker, at + 1)) >= 0;) {
      const end = at + marker.length;
      if (withRoles.mask.slice(at, end).includes("0") || !/01|10/.test(mask.slice(at, end))) continue;
      const cause = `the chat template builds the marker ${marker} from a role that is not a usual one`;
      return console.warn(`${cause}: if the role is your own, pass it as trusted`);
    }
  }
}

/** @type {(tokenizer: Tokenizer, request: Request, now?: Date) => Uint32Array | string} */
export function applyWithJinja(tokenizer, request, now) {
  const conversation = request.messages.map(normalize);
  const last = conversation[conversation.length - 1] ?? fail("messages is empty; give at least one");
  const finalText = request.continue_final_message ? appendEndTag(last) : undefined;
  const taken = ["messages", "tools", "add_generation_prompt"].find((name) => name in request.variables);
  if (taken) fail(`variables must not set ${taken}; pass it as an argument`);

  const { chat_templates, special_tokens } = tokenizer.metadata();
  const source = chooseTemplate(chat_templates ?? {}, request);
  /** @type {(messages: unknown[]) => Marked} */
  const renderAll = (messages) =>
    render(tokenizer, source, {
      documents: null,
      ...(now && { strftime_now: () => fail("the option now needs a compiled template; run dottok convert") }),
      ...Object.fromEntries(Object.entries(special_tokens ?? {}).map(([name, text]) => [name, trust(text)])),
      ...request.variables,
      messages,
      tools: request.tools,
      add_generation_prompt: request.add_generation_prompt,
    });
  let rendered = renderAll(conversation);
  if (request.tokenize && conversation.some(({ role }) => typeof role == "string")) {
    const withRoles = conversation.map((message) => ({ ...message, role: trust(message.role) }));
    checkMarkers(tokenizer, rendered, renderAll(withRoles));
  }
  if (finalText !== undefined) rendered = cutAtEndTag(rendered, finalText);
  return request.tokenize ? tokenizer.encodeParts(toParts(rendered)).ids : rendered.text;
}
