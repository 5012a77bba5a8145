import * as abi from "./abi.js";
import { array, choice, encodeFlags, integer, integers, isOn, string } from "./arguments.js";
import { callWithExcerpts } from "./engine.js";
import { fail } from "./error.js";

/** @import { ModelInputOptions, ModelInputs, Texts } from "../types/tokenizer.js" */

/** The fields of dottok_inputs after `pairs`, in order, each with its choices in order, or its least value. */
const FIELDS = {
  padding: [false, true, "longest", "max_length"],
  truncation: [null, true, "longest_first", "only_first", "only_second", false],
  maxLength: 1,
  stride: 0,
  paddingSide: [null, "right", "left"],
  truncationSide: [null, "right", "left"],
  padToMultipleOf: 1,
  returnOverflowingTokens: [false, true],
  returnOffsetsMapping: [false, true],
  padTokenId: 0,
};
const FLAGS = {
  isSplitIntoWords: abi.SPLIT_INTO_WORDS,
  returnTokenTypeIds: abi.TYPE_IDS,
  returnWordIds: abi.WORD_IDS,
  returnSequenceIds: abi.SEQUENCE_IDS,
  returnSpecialTokensMask: abi.SPECIAL_TOKENS_MASK,
};
/** By DOTTOK_MATRIX_... */
const MATRICES = [
  "input_ids",
  "token_type_ids",
  "attention_mask",
  "overflow_to_sample_mapping",
  "offset_mapping",
  "word_ids",
  "sequence_ids",
  "special_tokens_mask",
];

/** A dottok_inputs. @type {(options: any) => Uint32Array} */
function recordOf(options) {
  const fields = Object.entries(FIELDS).map(([name, rule]) => {
    if (options[name] == null) return 0;
    return Array.isArray(rule) ? choice(options, name, rule) : integer(options[name], name, rule);
  });
  return integers([+(options.textPair != null), ...fields, +(options.padTokenId != null)]);
}

/**
 * Each text, or each list of words, followed by its pair if there are pairs.
 * @type {(text: Texts, options: ModelInputOptions) => any[]}
 */
function sequencesOf(text, { textPair, isSplitIntoWords }) {
  /** @type {(value: any) => any[]} */
  const batchOf = (value) => (Array.isArray(isSplitIntoWords ? value?.[0] : value) ? [...value] : [value]);
  const firsts = batchOf(text);
  if (textPair == null) return firsts;
  const seconds = batchOf(textPair);
  if (seconds.length != firsts.length) fail("textPair must be as many texts as text");
  return firsts.flatMap((first, index) => [first, seconds[index]]);
}

/** @type {(engine: import("./engine.js").Engine, text: Texts, options: ModelInputOptions) => ModelInputs} */
export function modelInputs(engine, text, options) {
  let flags = encodeFlags(options, ["textPair", ...Object.keys(FLAGS), ...Object.keys(FIELDS)]);
  for (const [name, flag] of Object.entries(FLAGS)) if (isOn(options, name)) flags |= flag;
  if (options.returnTokenTypeIds === false) flags |= abi.NO_TYPE_IDS;
  const sequences = sequencesOf(text, options);
  // Every word goes on, and an empty text after them ends their sequence, even if it has none.
  const pieces = options.isSplitIntoWords ? sequences.flatMap((words) => [...array(words, "words"), ""]) : sequences;
  const goesOn = options.isSplitIntoWords && sequences.flatMap((words) => [...words.map(() => true), false]);
  const request = { flags, texts: pieces.map((piece) => string(piece)), words: recordOf(options) };
  const { data, words } = goesOn
    ? engine.call(abi.CALL_MODEL_INPUTS, { ...request, goesOn }, BigInt64Array)
    : callWithExcerpts(engine, abi.CALL_MODEL_INPUTS, request, BigInt64Array);

  /** @type {any} */
  const inputs = { dims: [words[0], words[1]] };
  for (let at = 2; at < words.length; at += 3) inputs[MATRICES[words[at]]] = data.slice(words[at + 1], words[at + 2]);
  return inputs;
}
