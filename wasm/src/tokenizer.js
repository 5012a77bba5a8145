// The public methods, documented in types/tokenizer.d.ts. They convert types; the module decides every id.

import * as abi from "./abi.js";
import { array, choice, flagsOf, integer, integers, string } from "./arguments.js";
import { fail } from "./error.js";
import { copy, toText } from "./instance.js";
import { Run, Trusted } from "./parts.js";

/** @import { ModelInputs, Tokenizer } from "../types/tokenizer.js" */

const ENCODE_OPTIONS = ["addSpecialTokens", "splitSpecialTokens"];
const PAIR_OPTIONS = [...ENCODE_OPTIONS, "pair"];
const COUNT_OPTIONS = [...ENCODE_OPTIONS, "limit"];
const DECODE_OPTIONS = ["skipSpecialTokens", "skipUnknownIds"];
const SIDES = [null, "right", "left"];
/** The fields of dottok_inputs after `pairs`, in order, each with its choices in order, or its least value. */
const INPUT_FIELDS = {
  padding: [false, true, "longest", "max_length"],
  truncation: [false, true, "longest_first", "only_first", "only_second"],
  maxLength: 1,
  stride: 0,
  paddingSide: SIDES,
  truncationSide: SIDES,
  padToMultipleOf: 1,
  returnOverflowingTokens: [false, true],
  returnOffsetsMapping: [false, true],
  padTokenId: 0,
};
const INPUT_OPTIONS = [...ENCODE_OPTIONS, "textPair", "returnTokenTypeIds", ...Object.keys(INPUT_FIELDS)];

/** @type {(instance: ReturnType<typeof import("./instance.js").open>) => Tokenizer} */
export const createTokenizer = ({ encodeShort, call, putText, putWords, getWords, setting, metadata }) => {
  const vocabSize = /** @type {number} */ (setting(abi.VOCAB_SIZE));

  /** @type {(text: string, pair: unknown) => number[]} */
  const putPair = (text, pair) => [
    ...putText(string(text)),
    ...(pair == null ? [0, 0] : putText(string(pair, "pair"))),
  ];

  /**
   * Lays the texts end to end. Gives their address and each one's size.
   * @type {(texts: readonly unknown[]) => [number, number[]]}
   */
  const putTexts = (texts) => [putText("")[0], texts.map((text) => putText(string(text))[1])];

  /** @type {Tokenizer["encode"]} */
  const encode = (text, options) => {
    const flags = flagsOf(options, PAIR_OPTIONS);
    const pair = options?.pair;
    return pair == null
      ? (encodeShort(string(text), flags) ??
          copy(call("dottok_encode", "", () => [...putText(text), flags], Uint32Array)))
      : copy(call("dottok_encode_pair", "", () => [...putPair(text, pair), flags], Uint32Array));
  };

  /**
   * Converts a longer and longer start of the text, so that a small budget doesn't pay for the rest.
   * @type {(name: string, text: string, flags: number, budget: number) => number}
   */
  const withinBudget = (name, text, flags, budget) => {
    for (let length = 8 * budget + 256; ; length *= 4) {
      if (/** @type {number} */ (string(text).codePointAt(length - 1)) > 0xffff) length++;
      const continues = length < text.length ? abi.TEXT_CONTINUES : 0;
      const layOut = () => [...putText(text.slice(0, length)), flags + continues, budget];
      const result = call(name, "budgets", layOut);
      if (result !== undefined) return result;
    }
  };

  /** @type {(firstId: number, count: number) => { bytes: Uint8Array<ArrayBuffer>, starts: Uint32Array<ArrayBuffer> }} */
  const bytesOfTokens = (firstId, count) => {
    let startsAt = 0;
    const layOut = () => [firstId, count, (startsAt = putWords(new Uint32Array(count + 1))) + 4];
    return {
      bytes: copy(call("dottok_token_bytes", "stream", layOut, Uint8Array)),
      starts: getWords(startsAt, count + 1),
    };
  };

  return {
    vocabSize,
    bosTokenId: setting(abi.BOS_ID),
    eosTokenId: setting(abi.EOS_ID),
    padTokenId: setting(abi.PAD_ID),
    unkTokenId: setting(abi.UNK_ID),
    metadata: () => {
      try {
        return { ...JSON.parse(metadata() || "{}") };
      } catch (error) {
        fail("the .tok file's metadata is malformed; convert it again", error);
      }
    },

    encode,

    encodeBatch: (texts, options) => {
      flagsOf(options, ENCODE_OPTIONS);
      return array(texts, "texts").map((text) => encode(text, options));
    },

    encodeWithOffsets: (text, options) => {
      const flags = flagsOf(options, PAIR_OPTIONS) + abi.UNIT_UTF16;
      const layOut = () => [...putPair(text, options?.pair), flags];
      const tokens = call("dottok_encode_offsets", "offsets", layOut, Uint32Array, 3);
      // Two arrays of the right sizes, filled below.
      const ids = copy(tokens, 0, tokens.length / 3);
      const offsets = copy(tokens, ids.length);
      for (let index = 0; index < ids.length; index++) {
        ids[index] = tokens[3 * index];
        offsets[2 * index] = tokens[3 * index + 1];
        offsets[2 * index + 1] = tokens[3 * index + 2];
      }
      return { ids, offsets };
    },

    count: (text, options) =>
      withinBudget("dottok_count", text, flagsOf(options, COUNT_OPTIONS), integer(options?.limit ?? abi.NONE, "limit")),

    truncate: (text, maxTokens, options) => {
      const flags = flagsOf(options, ENCODE_OPTIONS) + abi.UNIT_UTF16;
      const length = withinBudget("dottok_truncate", text, flags, integer(maxTokens, "maxTokens"));
      return text.slice(0, length);
    },

    modelInputs: (text, /** @type {any} */ options = {}) => {
      const flags = flagsOf(options, INPUT_OPTIONS) + abi.UNIT_UTF16;
      const withTypeIds = choice(options, "returnTokenTypeIds", [null, false, true]);
      let texts = [text].flat();
      const pairs = options.textPair == null ? null : [options.textPair].flat();
      if (pairs) {
        if (pairs.length != texts.length) fail("textPair must have as many texts as text");
        texts = texts.flatMap((first, index) => [first, pairs[index]]);
      }
      const fields = Object.entries(INPUT_FIELDS).map(([name, rule]) =>
        options[name] == null
          ? 0
          : typeof rule == "number"
            ? integer(options[name], name, rule)
            : choice(options, name, rule),
      );
      let inputsAt = 0;
      const layOut = () => {
        const [textsAt, sizes] = putTexts(texts);
        let end = 0;
        const endsAt = putWords(sizes.map((size) => (end += size)));
        inputsAt = putWords([+!!pairs, ...fields, +(options.padTokenId != null), 0, 0]);
        return [textsAt, endsAt, texts.length, flags, inputsAt];
      };
      const output = call("dottok_model_inputs", "model_inputs", layOut, BigInt64Array);
      const [rows, width] = getWords(inputsAt + 48, 2);
      const cells = rows * width;
      /** @type {ModelInputs} */
      const inputs = {
        dims: [rows, width],
        input_ids: copy(output, 0, cells),
        attention_mask: copy(output, 2 * cells, 3 * cells),
      };
      if (withTypeIds ? withTypeIds > 1 : setting(abi.USES_TYPE_IDS)) {
        inputs.token_type_ids = copy(output, cells, 2 * cells);
      }
      if (options.returnOverflowingTokens)
        inputs.overflow_to_sample_mapping = copy(output, 3 * cells, 3 * cells + rows);
      if (options.returnOffsetsMapping) inputs.offset_mapping = copy(output, 3 * cells + rows);
      return inputs;
    },

    encodeParts: (parts) => {
      const list = array(parts, "parts");
      const texts = list.map((part) => (part instanceof Run ? "" : part instanceof Trusted ? part.text : part));
      let partsAt = 0;
      const layOut = () => {
        const [textsAt, sizes] = putTexts(texts);
        const records = list.flatMap((part, index) =>
          part instanceof Run
            ? [abi.PART_RUN, part.count, part.id, 0]
            : [part instanceof Trusted ? abi.PART_TRUSTED : abi.PART_UNTRUSTED, sizes[index], 0, 0],
        );
        return [textsAt, (partsAt = putWords(records)), list.length];
      };
      const ids = copy(call("dottok_encode_parts", "parts", layOut, Uint32Array));
      const records = getWords(partsAt, 4 * list.length);
      const runSpans = list.flatMap((part, index) => {
        const start = records[4 * index + 3];
        return part instanceof Run ? [/** @type {[number, number]} */ ([start, start + part.count])] : [];
      });
      return { ids, runSpans };
    },

    expandMedia: (ids, counts, options = {}) => {
      flagsOf(options, ["imageTokenId", "videoTokenId", "strict"]);
      const report = choice(options, "strict") ? fail : console.warn;
      const media = integers([options.imageTokenId ?? 0, options.videoTokenId ?? 0, 0]);
      let mediaAt = 0;
      const layOut = () => [
        putWords(integers(ids)),
        ids.length,
        putWords(integers(counts, "counts")),
        counts.length,
        (mediaAt = putWords(media)),
      ];
      const expanded = copy(call("dottok_expand_media", "media", layOut, Uint32Array));
      const [placeholders] = getWords(mediaAt + 8, 1);
      if (placeholders != counts.length) {
        report(`the ids have ${placeholders} image or video placeholders, but there are ${counts.length} counts`);
      }
      return expanded;
    },

    decode: (ids, options) => {
      const flags = flagsOf(options, DECODE_OPTIONS);
      const layOut = () => [putWords(integers(ids)), ids.length, flags];
      return toText(call("dottok_decode", "decode", layOut, Uint8Array));
    },

    decodeStream: (promptIds = [], options) => {
      const flags = flagsOf(options, DECODE_OPTIONS);
      // The state lives on this side, so that a stream needs no freeing.
      let state = new Uint32Array(abi.STREAM_WORDS);
      /** @type {(ids: import("../types/tokenizer.js").Integers, flush: number) => string} */
      const feed = (ids, flush) => {
        let stateAt = 0;
        const layOut = () => [(stateAt = putWords(state)), putWords(integers(ids)), ids.length, flags + flush];
        const text = toText(call("dottok_decode_stream", "stream", layOut, Uint8Array));
        state = getWords(stateAt, abi.STREAM_WORDS);
        return text;
      };
      feed(promptIds, 0);
      return { step: (id) => feed([id], 0), flush: () => feed([], abi.FLUSH) };
    },

    tokenToId: (token) => call("dottok_token_to_id", "names", () => putText(string(token, "token"))),

    idToToken: (id) => {
      const name = call("dottok_id_to_token", "names", () => [integer(id, "id")], Uint8Array);
      return name && toText(name);
    },

    tokenBytes: (id) => bytesOfTokens(integer(id, "id"), 1).bytes,

    allTokenBytes: () => bytesOfTokens(0, vocabSize),
  };
};
