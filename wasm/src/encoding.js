// From texts to ids: the tokenizer's methods of that kind, documented in types/tokenizer.d.ts.

import * as abi from "./abi.js";
import { array, checkNames, choice, encodeFlags, integer, integers, isOn, string } from "./arguments.js";
import { callWithExcerpts } from "./engine.js";
import { modelInputs } from "./model-inputs.js";
import { Run, Trusted } from "./parts.js";

/** @import { Engine } from "./engine.js" */
/** @import { LengthOptions, PairOptions, Tokenizer } from "../types/tokenizer.js" */

const TOKEN_WORDS = abi.SIZEOF_TOKEN / 4;

/** @type {(text: string, pair?: string) => string[]} */
const textsOf = (text, pair) => (pair == null ? [string(text)] : [string(text), string(pair)]);

/** @type {(part: string | Trusted | Run) => string} */
const textOfPart = (part) => (part instanceof Run ? "" : string(part instanceof Trusted ? part.text : part));

/** A dottok_part. @type {(part: string | Trusted | Run) => number[]} */
const wordsOfPart = (part) =>
  part instanceof Run
    ? [abi.PART_RUN, part.count, part.id, 0]
    : [part instanceof Trusted ? abi.PART_TRUSTED : abi.PART_UNTRUSTED, 0, 0, 0];

/** @param {Engine} engine */
export const encodingMethods = (engine) => {
  /** @type {(text: string, flags: number) => Uint32Array<ArrayBuffer>} */
  const encodeOne = (text, flags) =>
    engine.encodeShort?.(text, flags) ?? engine.call(abi.CALL_ENCODE, { flags, texts: [text] }, Uint32Array).data;

  /** @type {(text: string, flags: number, options: PairOptions & LengthOptions) => Uint32Array<ArrayBuffer>} */
  const encode = (text, flags, { pair, maxLength }) => {
    if (pair == null && maxLength == null) return encodeOne(string(text), flags);
    const texts = textsOf(text, pair);
    if (maxLength == null) return engine.call(abi.CALL_ENCODE, { flags, texts }, Uint32Array).data;
    if (pair != null) flags |= abi.PAIRS;
    const words = Uint32Array.of(integer(maxLength, "maxLength", 1));
    return callWithExcerpts(engine, abi.CALL_ENCODE_TRUNCATED, { flags, texts, words }, Uint32Array).data;
  };

  /** @type {(call: number, text: string, flags: number, budget: number) => number} */
  const measure = (call, text, flags, budget) =>
    callWithExcerpts(engine, call, { flags, texts: textsOf(text), words: Uint32Array.of(budget) }).count;

  return /** @satisfies {Partial<Tokenizer>} */ ({
    encode: (text, options) =>
      options === undefined
        ? encodeOne(string(text), 0)
        : encode(text, encodeFlags(options, ["pair", "maxLength"]), options),

    encodeBatch(texts, options = {}) {
      const flags = encodeFlags(options, ["maxLength"]);
      return array(texts, "texts").map((text) => encode(text, flags, options));
    },

    encodeWithOffsets(text, options = {}) {
      const request = { flags: encodeFlags(options, ["pair"]), texts: textsOf(text, options.pair) };
      const { data, count } = engine.call(abi.CALL_ENCODE_OFFSETS, request, Uint32Array);
      const ids = new Uint32Array(count);
      const offsets = new Uint32Array(2 * count);
      for (let index = 0; index < count; index++) {
        ids[index] = data[TOKEN_WORDS * index];
        offsets[2 * index] = data[TOKEN_WORDS * index + 1];
        offsets[2 * index + 1] = data[TOKEN_WORDS * index + 2];
      }
      return { ids, offsets };
    },

    count: (text, options = {}) =>
      measure(abi.CALL_COUNT, text, encodeFlags(options, ["limit"]), integer(options.limit ?? abi.NONE, "limit")),

    truncate(text, maxTokens, options = {}) {
      const flags = encodeFlags(options, ["side"]) | (choice(options, "side", ["right", "left"]) && abi.KEEP_END);
      const length = measure(abi.CALL_TRUNCATE, text, flags, integer(maxTokens, "maxTokens"));
      return flags & abi.KEEP_END ? text.slice(text.length - length) : text.slice(0, length);
    },

    chunks(text, maxTokens, options = {}) {
      const flags = encodeFlags(options, ["overlap"]);
      const words = Uint32Array.of(integer(maxTokens, "maxTokens"), integer(options.overlap ?? 0, "overlap"));
      const { data, count } = engine.call(abi.CALL_CHUNKS, { flags, texts: textsOf(text), words }, Uint32Array);
      return Array.from({ length: count }, (_, index) => [data[2 * index], data[2 * index + 1]]);
    },

    modelInputs: (text, options = {}) => modelInputs(engine, text, options),

    encodeParts(given) {
      const parts = array(given, "parts");
      const request = { texts: parts.map(textOfPart), words: integers(parts.flatMap(wordsOfPart)) };
      const { data, words } = engine.call(abi.CALL_ENCODE_PARTS, request, Uint32Array);
      /** @type {[number, number][]} */
      const runSpans = [];
      parts.forEach((part, index) => {
        const start = words[(abi.SIZEOF_PART * index + abi.PART_START_AT) / 4];
        if (part instanceof Run) runSpans.push([start, start + part.count]);
      });
      return { ids: data, runSpans };
    },

    expandMedia(ids, counts, options = {}) {
      checkNames(options, ["imageTokenId", "videoTokenId", "strict"]);
      const media = [options.imageTokenId ?? 0, options.videoTokenId ?? 0, 0];
      const words = integers([...media, +isOn(options, "strict", true), ...integers(counts, "counts")]);
      return engine.call(abi.CALL_EXPAND_MEDIA, { ids: integers(ids), words }, Uint32Array).data;
    },
  });
};
