// The public methods, documented in types/tokenizer.d.ts. They convert types; the module decides every id.

import * as abi from "./abi.js";
import { array, choice, flagsOf, integer, integers, string } from "./arguments.js";
import { fail } from "./error.js";
import { copy, toText } from "./instance.js";
import { Run, Trusted } from "./parts.js";

/** @import { Integers, StreamOptions, Tokenizer } from "../types/tokenizer.js" */

const ENCODE_OPTIONS = ["addSpecialTokens", "splitSpecialTokens", "continuation"];
/** The fields of dottok_inputs after `pairs`, in order, each with its choices in order, or its least value. */
const INPUT_FIELDS = {
  padding: [false, true, "longest", "max_length"],
  truncation: [false, true, "longest_first", "only_first", "only_second"],
  maxLength: 1,
  stride: 0,
  paddingSide: [null, "right", "left"],
  truncationSide: [null, "right", "left"],
  padToMultipleOf: 1,
  returnOverflowingTokens: [false, true],
  returnOffsetsMapping: [false, true],
  padTokenId: 0,
};
/** In the order of their flags. */
const INPUT_FLAGS = ["isSplitIntoWords", "returnWordIds", "returnSequenceIds", "returnSpecialTokensMask"];

/**
 * Asks about longer and longer excerpts of the texts, so that a small budget doesn't pay to convert the rest. Half a
 * surrogate pair at a cut does no harm: the module stops at a boundary before it.
 * @type {<T>(texts: string[], budget: number, fromEnd: unknown, ask: (texts: string[], goesOn: any[]) => T) => T}
 */
const withinBudget = (texts, budget, fromEnd, ask) => {
  for (let length = 8 * budget + 256; ; length *= 4) {
    const result = ask(
      texts.map((text) => (fromEnd ? string(text).slice(-length) : string(text).slice(0, length))),
      texts.map((text) => text.length > length),
    );
    if (result != null) return result;
  }
};

/** @type {(instance: ReturnType<typeof import("./instance.js").open>) => Tokenizer} */
export const createTokenizer = (core) => {
  const [encodeShort, call, putText, putWords, getWords, setting, metadata] = core;

  /** @type {(text: string, pair?: string) => number[]} */
  const putPair = (text, pair) => [...putText(text), ...(pair == null ? [0, 0] : putText(pair))];

  /**
   * Lays the texts end to end. Gives their address, that of their ends, and their number. The top bit of an end is
   * DOTTOK_GOES_ON.
   * @type {(texts: readonly string[], goesOn: any[]) => number[]}
   */
  const putTexts = (texts, goesOn) => {
    let end = 0;
    return [
      putText("")[0],
      putWords(texts.map((text, index) => (end += putText(text)[1]) + (goesOn[index] << 31))),
      texts.length,
    ];
  };

  /** @type {(ids: Integers, name?: string) => number[]} */
  const putIds = (ids, name) => [putWords(integers(ids, name)), ids.length];

  /** @type {(name: string, text: string, flags: number, budget: number) => number} */
  const measure = (name, text, flags, budget) =>
    withinBudget([text], budget, flags >= abi.KEEP_END, ([text], [goesOn]) =>
      call(name, "budgets", () => [...putText(text), flags + goesOn * abi.TEXT_CONTINUES, budget]),
    );

  /** @type {(firstId: number, count: number) => ReturnType<Tokenizer["allTokenBytes"]>} */
  const bytesOfTokens = (firstId, count) => {
    let startsAt = 0;
    const layOut = () => [firstId, count, (startsAt = putWords(new Uint32Array(count + 1))) + 4];
    return {
      bytes: copy(call("dottok_token_bytes", "stream", layOut, Uint8Array)),
      starts: getWords(startsAt, count + 1),
    };
  };

  /** @type {Omit<Tokenizer, `${string}Token${"" | "Id" | "Ids"}`> & Pick<Tokenizer, "idToToken"> & Record<string, any>} */
  const tokenizer = {
    // For dottok/chat, which may come from another copy of this code.
    core,
    vocabSize: /** @type {number} */ (setting(abi.VOCAB_SIZE)),
    modelMaxLength: setting(abi.MODEL_MAX_LENGTH),
    cleanUpTokenizationSpaces: [false, true][/** @type {number} */ (setting(abi.CLEANS_UP_SPACES))],
    metadata: () => {
      try {
        return { ...JSON.parse(metadata() || "{}") };
      } catch (error) {
        fail("malformed metadata; convert the .tok file again", error);
      }
    },

    encode: (text, options) => {
      // The commonest call makes no list of names.
      const flags = options === undefined ? 0 : flagsOf(options, [...ENCODE_OPTIONS, "maxLength", "pair"]);
      const pair = options?.pair;
      if (options?.maxLength != null) {
        const { pair, ...rest } = options;
        const inputs = tokenizer.modelInputs(string(text), { ...rest, textPair: pair, truncation: true });
        return Uint32Array.from(inputs.input_ids, Number);
      }
      return pair == null
        ? (encodeShort(string(text), flags) ??
            copy(call("dottok_encode", "", () => [...putText(text), flags], Uint32Array)))
        : copy(call("dottok_encode_pair", "", () => [...putPair(text, pair), flags], Uint32Array));
    },

    encodeBatch: (texts, options) => {
      flagsOf(options, [...ENCODE_OPTIONS, "maxLength"]);
      return array(texts, "texts").map((text) => tokenizer.encode(text, options));
    },

    encodeWithOffsets: (text, options) => {
      const flags = flagsOf(options, [...ENCODE_OPTIONS, "pair"]);
      const layOut = () => [...putPair(text, options?.pair), flags];
      const tokens = call("dottok_encode_offsets", "offsets", layOut, Uint32Array, 3);
      return {
        ids: tokens.subarray(0, tokens.length / 3).map((_, index) => tokens[3 * index]),
        offsets: tokens.subarray(tokens.length / 3).map((_, index) => tokens[index + 1 + (index >> 1)]),
      };
    },

    count: (text, options) =>
      measure(
        "dottok_count",
        text,
        flagsOf(options, [...ENCODE_OPTIONS, "limit"]),
        integer(options?.limit ?? abi.NONE, "limit"),
      ),

    truncate: (text, maxTokens, options = {}) => {
      const flags = flagsOf(options, [...ENCODE_OPTIONS, "side"]);
      const fromEnd = choice(options, "side", ["right", "left"]);
      const length = measure("dottok_truncate", text, flags + fromEnd * abi.KEEP_END, integer(maxTokens, "maxTokens"));
      return fromEnd ? text.slice(text.length - length) : text.slice(0, length);
    },

    chunks: (text, maxTokens, options = {}) => {
      const flags = flagsOf(options, [...ENCODE_OPTIONS, "overlap"]);
      const layOut = () => [
        ...putText(text),
        flags,
        integer(maxTokens, "maxTokens"),
        integer(options.overlap ?? 0, "overlap"),
      ];
      return [...call("dottok_chunks", "budgets", layOut, Uint32Array, 2)].flatMap((end, index, all) =>
        index % 2 ? [[all[index - 1], end]] : [],
      );
    },

    modelInputs: (/** @type {any} */ text, /** @type {any} */ options = {}) => {
      let flags = flagsOf(options, [
        ...ENCODE_OPTIONS,
        "textPair",
        "returnTokenTypeIds",
        ...INPUT_FLAGS,
        ...Object.keys(INPUT_FIELDS),
      ]);
      INPUT_FLAGS.map((name, index) => (flags += (choice(options, name) * abi.SPLIT_INTO_WORDS) << index));
      choice(options, "returnTokenTypeIds");
      /** @type {(value: any) => any[]} */
      const batchOf = (value) => (Array.isArray(options.isSplitIntoWords ? value?.[0] : value) ? [...value] : [value]);
      let texts = batchOf(text);
      const pairs = options.textPair != null && batchOf(options.textPair);
      if (pairs) {
        if (pairs.length != texts.length) fail("textPair must be as many texts as text");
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
      /** @type {(texts: string[], goesOn: any[]) => BigInt64Array} */
      const ask = (texts, goesOn) => {
        const layOut = () => [
          ...putTexts(texts, goesOn),
          flags,
          (inputsAt = putWords([!!pairs, ...fields, options.padTokenId != null, 0, 0])),
        ];
        return call("dottok_model_inputs", "model_inputs", layOut, BigInt64Array);
      };
      const [, truncation, maxLength, , , side, , overflow] = fields;
      // Without a `maxLength`, the budget is a guess.
      const budget = (truncation && !overflow && (maxLength || 256)) || abi.NONE;
      const fromEnd = side ? side - abi.SIDE_RIGHT : setting(abi.TRUNCATES_LEFT);
      // An empty word after each text's own ends it, even if it has none.
      const output = options.isSplitIntoWords
        ? ask(
            texts.flatMap((words) => [...array(words, "words"), ""]),
            texts.flatMap((words) => [...words.map(() => 1), 0]),
          )
        : withinBudget(texts, budget, fromEnd, ask);
      const [rows, width] = getWords(inputsAt + abi.INPUTS_ROWS_AT, 2);
      /** @type {any} */
      const inputs = { dims: [rows, width] };
      let end = 0;
      /** @type {(name: string, isWanted?: unknown, count?: number) => void} */
      const take = (name, isWanted = true, count = rows * width) => {
        if (isWanted) inputs[name] = copy(output, end, end + count);
        end += count;
      };
      take("input_ids");
      take("token_type_ids", options.returnTokenTypeIds ?? setting(abi.USES_TYPE_IDS));
      take("attention_mask");
      take("overflow_to_sample_mapping", overflow, rows);
      if (options.returnOffsetsMapping) take("offset_mapping", true, 2 * rows * width);
      if (options.returnWordIds) take("word_ids");
      if (options.returnSequenceIds) take("sequence_ids");
      if (options.returnSpecialTokensMask) take("special_tokens_mask");
      return inputs;
    },

    encodeParts: (parts) => {
      const list = array(parts, "parts");
      let partsAt = 0;
      const layOut = () => [
        putText("")[0],
        (partsAt = putWords(
          list.flatMap((part) =>
            part instanceof Run
              ? [abi.PART_RUN, part.count, part.id, 0]
              : [+(part instanceof Trusted), putText(part instanceof Trusted ? part.text : part)[1], 0, 0],
          ),
        )),
        list.length,
      ];
      return {
        ids: copy(call("dottok_encode_parts", "parts", layOut, Uint32Array)),
        runSpans: list.flatMap((part, index) => {
          const [start] = getWords(partsAt + abi.SIZEOF_PART * index + abi.PART_START_AT, 1);
          return part instanceof Run ? [/** @type {[number, number]} */ ([start, start + part.count])] : [];
        }),
      };
    },

    expandMedia: (ids, counts, options = {}) => {
      flagsOf(options, ["imageTokenId", "videoTokenId", "strict"]);
      const report = choice(options, "strict") ? fail : console.warn;
      let mediaAt = 0;
      const layOut = () => [
        ...putIds(ids),
        ...putIds(counts, "counts"),
        (mediaAt = putWords(integers([options.imageTokenId ?? 0, options.videoTokenId ?? 0, 0]))),
      ];
      const expanded = copy(call("dottok_expand_media", "media", layOut, Uint32Array));
      const [placeholders] = getWords(mediaAt + 8, 1);
      if (placeholders != counts.length) {
        report(`${placeholders} image or video placeholders, but ${counts.length} counts`);
      }
      return expanded;
    },

    decode: (ids, options) => {
      const flags = flagsOf(options, ["skipSpecialTokens", "skipUnknownIds"]);
      const layOut = () => [...putIds(ids), flags];
      return toText(call("dottok_decode", "decode", layOut, Uint8Array));
    },

    decodeStream: (promptIds = [], options) => {
      const flags = flagsOf(options, ["skipSpecialTokens", "skipUnknownIds", "stop", "stopIds"]);
      // The state lives on this side, so that a stream needs no freeing.
      let state = new Uint32Array(abi.STREAM_WORDS);
      /** @type {(ids: Integers, flush: number, options?: StreamOptions) => string} */
      const feed = (ids, flush, options) => {
        let stateAt = 0;
        const stops = options?.stop ?? options?.stopIds;
        const layOut = () => [
          (stateAt = putWords(state)),
          ...putIds(ids),
          flags + flush,
          ...(stops == null ? [] : [...putTexts([options?.stop ?? []].flat(), []), ...putIds(options?.stopIds ?? [])]),
        ];
        const text = toText(
          call(stops == null ? "dottok_decode_stream" : "dottok_decode_until", "stream", layOut, Uint8Array),
        );
        state = getWords(stateAt, abi.STREAM_WORDS);
        return text;
      };
      feed(promptIds, 0);
      return {
        step: (id) => feed([id], 0, options),
        flush: () => feed([], abi.FLUSH, options),
        get stopped() {
          return !!state[abi.STREAM_STOPPED];
        },
      };
    },

    tokenToId: (token) => call("dottok_token_to_id", "names", () => putText(token)),

    idToToken: (id) => {
      const name = call("dottok_id_to_token", "names", () => [integer(id, "id")], Uint8Array);
      return name && toText(name);
    },

    tokenBytes: (id) => bytesOfTokens(integer(id, "id"), 1).bytes,

    allTokenBytes: () => bytesOfTokens(0, tokenizer.vocabSize),
  };

  // What calls the module is a getter that a spread passes over, since a module may lack the feature.
  ["added", "special", "control", "stop"].map((name, kind) =>
    Object.defineProperty(tokenizer, `${name}TokenIds`, {
      get: () => copy(call("dottok_token_ids", "stream", () => [kind], Uint32Array)),
    }),
  );
  Object.entries({
    bos: abi.BOS_ID,
    eos: abi.EOS_ID,
    pad: abi.PAD_ID,
    unk: abi.UNK_ID,
    cls: abi.CLS_ID,
    sep: abi.SEP_ID,
    mask: abi.MASK_ID,
  }).map(([name, key]) => {
    tokenizer[`${name}TokenId`] = setting(key);
    Object.defineProperty(tokenizer, `${name}Token`, { get: () => tokenizer.idToToken(setting(key) ?? abi.NONE) });
  });
  return /** @type {any} */ (tokenizer);
};
