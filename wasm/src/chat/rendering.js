// Renders in the chat module and encodes in the tokenizer's. The chat module's memory, above its own data:
//
//   result | dottok_prompt | the chat sections | the request | the engine's memory | tokens and their mask

import * as abi from "../abi.js";
import { refuse } from "../arguments.js";
import { fail } from "../error.js";
import { copy, toText } from "../instance.js";
import { toRequest } from "./request.js";
import { chatSections } from "./sections.js";
import { writeTree } from "./value-tree.js";

/** @import { ChatOptions, Inspection } from "../../types/chat.js" */
/** @import { Tokenizer } from "../../types/tokenizer.js" */
/** @import { Request } from "./request.js" */
/** @typedef {ReturnType<typeof import("../instance.js").open>} Core */
/** @typedef {() => WebAssembly.Instance} ChatModule */

const PAGE_BYTES = 65536;

/** @type {WeakMap<Core, Uint8Array>} */
const sectionsOf = new WeakMap();
/**
 * Where the module's own data ends. It is known only while the memory has its first size.
 * @type {WeakMap<WebAssembly.Instance, number>}
 */
const startOf = new WeakMap();

/** @type {<K extends object, V>(map: WeakMap<K, V>, key: K, make: () => V) => V} */
const remembered = (map, key, make) => /** @type {any} */ ((map.has(key) ? map : map.set(key, make())).get(key));

/** @type {(address: number) => number} */
const aligned = (address) => Math.ceil(address / 8) * 8;

/** @type {(tokenizer: any) => Core} */
const coreOf = (tokenizer) => tokenizer?.core ?? refuse("the first argument", "a tokenizer", tokenizer);

/**
 * The prompt lasts until the next render.
 * @param {WebAssembly.Instance} instance
 * @param {Core} core
 * @param {Request} request
 */
const render = (instance, core, request) => {
  const wasm = /** @type {Record<string, (...numbers: number[]) => number>} */ (instance.exports);
  const memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
  /** @type {(end: number) => Uint8Array} */
  const reserve = (end) => {
    const lack = end - memory.buffer.byteLength;
    try {
      if (lack > 0) memory.grow(Math.ceil(lack / PAGE_BYTES));
    } catch (error) {
      fail(`out of memory (${end} bytes needed)`, error);
    }
    return new Uint8Array(memory.buffer);
  };
  /** @type {(address: number, count: number) => Uint32Array} */
  const words = (address, count) => new Uint32Array(memory.buffer, address, count);

  const [, call, , putWords, getWords, , , tokAt] = core;
  const file = remembered(sectionsOf, core, () => chatSections((offset, count) => getWords(tokAt + offset, count)));
  const resultAt = remembered(startOf, instance, () => memory.buffer.byteLength);
  const promptAt = resultAt + 8;
  const fileAt = promptAt + abi.SIZEOF_PROMPT;
  const treeAt = fileAt + file.length;
  const treeEnd = writeTree(request, treeAt, reserve);
  const bytes = reserve(treeEnd);
  bytes.set(file, fileAt);
  let end = bytes.length;
  let status;
  for (;;) {
    status = wasm.dottok_chat_render(
      fileAt,
      file.length,
      treeAt,
      treeEnd - treeAt,
      promptAt,
      treeEnd,
      end - treeEnd,
      resultAt,
    );
    if (status != abi.MEMORY_TOO_SMALL) break;
    end = reserve(treeEnd + words(resultAt, 1)[0]).length;
  }
  const [textAt, size, partsAt, partCount, spansAt, spanCount] = words(promptAt, abi.SIZEOF_PROMPT / 4);
  const text = () => toText(new Uint8Array(memory.buffer, textAt, size));
  const parts = () => words(partsAt, (partCount * abi.SIZEOF_PART) / 4);
  // The text is aligned, so it can be copied as words.
  const layOut = () => [putWords(words(textAt, Math.ceil(size / 4))), putWords(parts()), partCount];
  return {
    status,
    text,
    parts,
    ids: () => copy(call("dottok_encode_parts", "parts", layOut, Uint32Array)),
    /**
     * An id, a start and an end for each token. The view lasts until the tokenizer's next call.
     * @type {(unit: number) => Uint32Array<ArrayBuffer>}
     */
    tokens: (unit) => call("dottok_encode_parts_offsets", "parts", () => [...layOut(), unit], Uint32Array, 3),
    /** @type {(tokens: Uint32Array) => Uint8Array<ArrayBuffer>} */
    mask: (tokens) => {
      const tokensAt = aligned(Math.max(textAt + size, partsAt + partCount * abi.SIZEOF_PART, spansAt + 8 * spanCount));
      const maskAt = tokensAt + tokens.byteLength;
      const count = tokens.length / 3;
      reserve(maskAt + count);
      words(tokensAt, tokens.length).set(tokens);
      wasm.dottok_chat_mask(spansAt, spanCount, tokensAt, count, maskAt, count, resultAt);
      return copy(new Uint8Array(/** @type {ArrayBuffer} */ (memory.buffer), maskAt, count));
    },
  };
};

/** @type {(instance: ChatModule, tokenizer: Tokenizer, request: Request) => ReturnType<typeof render>} */
const promptOf = (instance, tokenizer, request) => {
  const core = coreOf(tokenizer);
  const prompt = render(instance(), core, request);
  if (prompt.status == abi.OK) return prompt;
  const message = prompt.text() || "the input is over the limit of 1 GiB: split it";
  if (prompt.status == abi.NO_CHAT_TEMPLATE && request.chat_template?.includes("{")) {
    fail(
      "chatTemplate takes a name, not Jinja source: store that with dottok convert OLD.tok --chat-template FILE -o NEW.tok",
    );
  }
  if (prompt.status != abi.CHAT_ROLE) fail(message);
  console.warn(message);
  return promptOf(instance, tokenizer, { ...request, tokenize: false });
};

/** @type {(tokens: Uint32Array) => Uint32Array<ArrayBuffer>} */
const idsOf = (tokens) => new Uint32Array(tokens.length / 3).map((_, index) => tokens[3 * index]);

/** @type {(instance: ChatModule, tokenizer: Tokenizer, request: Request) => unknown} */
export const answer = (instance, tokenizer, request) => {
  const prompt = promptOf(instance, tokenizer, request);
  if (!request.return_assistant_tokens_mask) return request.tokenize ? prompt.ids() : prompt.text();
  const tokens = prompt.tokens(0);
  return { ids: idsOf(tokens), mask: prompt.mask(tokens) };
};

/** @type {(instance: ChatModule, tokenizer: Tokenizer, messages: readonly unknown[], options?: ChatOptions) => Inspection} */
export const inspectChatTemplate = (instance, tokenizer, messages, options) => {
  const request = toRequest(messages, options);
  request.return_assistant_tokens_mask = !request.continue_final_message;
  const prompt = promptOf(instance, tokenizer, request);
  const offsets = prompt.tokens(abi.UNIT_UTF16).filter((_, index) => index % 3);
  const tokens = prompt.tokens(0);
  const ids = idsOf(tokens);
  const trusted = new Uint8Array(ids.length).fill(1);
  const parts = prompt.parts();
  for (let at = 0, start = 0, token = 0; at < parts.length; at += abi.SIZEOF_PART / 4) {
    const end = start + parts[at + abi.PART_SIZE_AT / 4];
    if (parts[at] == abi.PART_UNTRUSTED) {
      while (tokens[3 * token + 2] <= start) token++;
      for (; tokens[3 * token + 1] < end; token++) trusted[token] = 0;
    }
    start = end;
  }
  return { text: prompt.text(), ids, offsets, trusted, mask: prompt.mask(tokens) };
};
