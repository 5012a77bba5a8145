// A tokenizer as transformers.js has them, for its pipelines and streamers. It uses only dottok's public calls.
import { applyChatTemplate } from "./chat/index.js";
import { TokError } from "./error.js";

export { logitsProcessor } from "./logits-processor.js";

/** @typedef {import("../types/transformers.js").CallOptions} CallOptions */
/** @typedef {Record<string, number[]>} Row */

/** What `clean_up_tokenization_spaces` takes the spaces from, in this order. */
const SPACED = [" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're"];

/** What tokenizers of transformers.js have and this one doesn't. */
const LACKING = ["config", "_tokenizer", "_decode_asr", "timestamp_begin"];

/** @param {string} name */
function lack(name) {
  return new TokError(`dottok/transformers has no ${name}; docs/adapters.md lists what it has`);
}

/** Tensors and typed arrays, at any depth, as arrays. @param {any} value @returns {any} */
function plain(value) {
  if (value?.tolist) return value.tolist();
  return typeof value === "object" && value ? Array.from(value, plain) : value;
}

/**
 * As in transformers.js, tools that the template never reads are left out.
 * @type {(tok: import("../types/tokenizer.js").Tokenizer, messages: any, options: any) => any}
 */
function rendered(tok, messages, options) {
  try {
    return applyChatTemplate(tok, messages, options);
  } catch (error) {
    if (!`${error}`.includes("never reads the tools")) throw error;
    return applyChatTemplate(tok, messages, { ...options, tools: [] });
  }
}

/** @type {typeof import("../types/transformers.js").asTransformers} */
export function asTransformers(tok, { Tensor } = {}) {
  if (typeof tok?.modelInputs !== "function") throw new TokError("asTransformers takes a tokenizer: await load(...)");
  // The file's settings show in what it does by default.
  const probe = tok.modelInputs(["a", "a a a"], { padding: "longest", padTokenId: 0, padToMultipleOf: 1 });
  const frame = tok.encode("");
  /** @param {number} id */
  const nameOf = (id) => /** @type {string} */ (tok.idToToken(id));

  /** @type {any} */
  const self = (/** @type {any} */ text, /** @type {CallOptions} */ options = {}) => {
    const { text_pair: pair = null, add_special_tokens: addSpecialTokens = true } = options;
    const isBatch = Array.isArray(text);
    if (isBatch && !text.length) throw new TokError("a batch of texts must not be empty");
    if (pair !== null && (Array.isArray(pair) !== isBatch || (isBatch && pair.length !== text.length)))
      throw new TokError("text_pair must be as text is: a string, or an array of the same length");
    const typeIds = options.return_token_type_ids ?? self.return_token_type_ids;
    const pairs = /** @type {(string | null)[] | null} */ (isBatch ? pair : [pair]);
    const rows = (isBatch ? text : [text]).map((item, index) => {
      const textPair = pairs?.[index] || undefined;
      if (!typeIds) return rowOf(tok.encode(item, { pair: textPair, addSpecialTokens }));
      const inputs = tok.modelInputs(item, { textPair, addSpecialTokens, returnTokenTypeIds: true });
      return rowOf(inputs.input_ids, inputs.token_type_ids);
    });
    return batchOf(rows, isBatch, options);
  };

  /**
   * Cuts and pads as transformers.js does, which drops a closing [SEP] too.
   * @param {Row[]} rows @param {boolean} isBatch @param {CallOptions} options
   */
  function batchOf(rows, isBatch, { padding = false, truncation = null, max_length = null, return_tensor = true }) {
    const cuts = truncation ?? (max_length !== null && padding === false);
    let width = self.model_max_length;
    if (max_length !== null && (truncation !== null || padding !== true)) width = Math.min(width, max_length);
    const longest = rows.reduce((most, row) => Math.max(most, row.input_ids.length), 0);
    if (padding === true) width = Math.min(width, longest);
    if (padding && width === Infinity) throw new TokError("this model has no length to pad to: pass max_length");

    /** @param {string} name @param {number[]} items */
    const fitted = (name, items) => {
      if (items.length >= width || !padding) return cuts ? items.slice(0, width) : items;
      if (self.pad_token_id === undefined) throw new TokError("this tokenizer has no pad token: set pad_token_id");
      const filler = new Array(width - items.length).fill(name === "input_ids" ? self.pad_token_id : 0);
      return self.padding_side === "right" ? items.concat(filler) : filler.concat(items);
    };
    /** @param {string} name */
    const column = (name) => {
      const lists = rows.map((row) => fitted(name, row[name]));
      return return_tensor ? tensorOf(lists) : isBatch ? lists : lists[0];
    };
    return Object.fromEntries(Object.keys(rows[0]).map((name) => [name, column(name)]));
  }

  /** @param {number[][]} lists */
  function tensorOf(lists) {
    if (!Tensor) throw new TokError("tensors need asTransformers(tok, { Tensor }); or pass return_tensor: false");
    const width = lists[0].length;
    if (lists.some((list) => list.length !== width))
      throw new TokError("the rows differ in length, so they make no tensor: pass padding and truncation");
    return new Tensor("int64", BigInt64Array.from(lists.flat(), BigInt), [lists.length, width]);
  }

  const roles = {
    bos: tok.bosTokenId,
    eos: tok.eosTokenId,
    unk: tok.unkTokenId,
    sep: tok.sepTokenId,
    pad: tok.padTokenId ?? tok.eosTokenId,
    mask: tok.maskTokenId,
  };
  for (const [role, id] of Object.entries(roles)) {
    self[`${role}_token`] = id === undefined ? null : nameOf(id);
    self[`${role}_token_id`] = id;
  }
  for (const name of LACKING) {
    Object.defineProperty(self, name, {
      get() {
        throw lack(name);
      },
    });
  }
  const storedTemplate = tok.metadata().chat_templates?.default ?? null;

  return Object.assign(self, {
    _call: self,
    model_max_length: tok.modelMaxLength ?? Infinity,
    padding_side: probe.attention_mask[0] ? "right" : "left",
    return_token_type_ids: "token_type_ids" in probe,
    clean_up_tokenization_spaces: tok.cleanUpTokenizationSpaces ?? true,
    add_bos_token: frame.length > 0 && frame[0] === tok.bosTokenId,
    add_eos_token: frame.length > 0 && frame[frame.length - 1] === tok.eosTokenId,
    all_special_ids: Array.from(tok.specialTokenIds),
    all_special_tokens: Array.from(tok.specialTokenIds, nameOf),
    chat_template: storedTemplate,

    /** @param {string} text @param {{text_pair?: string | null, add_special_tokens?: boolean}} options */
    encode(text, { text_pair, add_special_tokens = true } = {}) {
      return Array.from(tok.encode(text, { pair: text_pair || undefined, addSpecialTokens: add_special_tokens }));
    },
    /** @param {string} text @param {{pair?: string | null, add_special_tokens?: boolean}} options */
    tokenize(text, { pair, add_special_tokens = false } = {}) {
      const tokens = self.encode(text, { text_pair: pair, add_special_tokens }).map(nameOf);
      // For one, Unigram has the text itself, and only its vocabulary has a mark for the start of a word.
      const typedCount = `${text} ${pair}`.split(self.unk_token).length - 1;
      const unknownCount = tokens.filter((/** @type {unknown} */ token) => token == self.unk_token).length;
      if (unknownCount > typedCount && tok.tokenToId("▁") !== undefined) throw lack("text for an unknown token");
      return tokens;
    },
    /** @param {string | string[]} tokens */
    convert_tokens_to_ids(tokens) {
      return typeof tokens === "string" ? tok.tokenToId(tokens) : tokens.map((token) => tok.tokenToId(token));
    },
    get_vocab() {
      const vocabulary = new Map();
      for (let id = 0; id < tok.vocabSize; id++) vocabulary.set(tok.idToToken(id), id);
      vocabulary.delete(undefined);
      return vocabulary;
    },

    /** @param {any} ids @param {import("../types/transformers.js").DecodeOptions} options */
    decode(ids, options = {}) {
      const { skip_special_tokens = false, clean_up_tokenization_spaces } = options;
      if ("decode_with_timestamps" in options && options.decode_with_timestamps) throw lack("decode_with_timestamps");
      let list = plain(ids);
      if (Array.isArray(list?.[0])) {
        if (list.length > 1) throw new TokError("decode takes one sequence: for a batch, use batch_decode");
        list = list[0];
      }
      if (!list?.length) throw new TokError("decode takes at least one id");
      const text = tok.decode(list, { skipSpecialTokens: skip_special_tokens });
      if (!(clean_up_tokenization_spaces ?? self.clean_up_tokenization_spaces)) return text;
      return SPACED.reduce((cleaned, spaced) => cleaned.split(spaced).join(spaced.trim()), text);
    },
    /** @param {any} batch @param {object} [options] */
    batch_decode(batch, options) {
      return plain(batch).map((/** @type {unknown} */ ids) => self.decode(ids, options));
    },

    /** @param {any} messages @param {import("../types/transformers.js").ChatTemplateOptions} options */
    apply_chat_template(messages, options = {}) {
      const {
        tools,
        chat_template,
        add_generation_prompt = false,
        tokenize = true,
        padding = false,
        truncation = false,
        max_length = null,
        return_tensor = true,
        return_dict = true,
        tokenizer_kwargs,
        ...variables
      } = options;
      const template = chat_template ?? self.chat_template;
      const chat = {
        tools: tools ?? undefined,
        chatTemplate: template === storedTemplate ? undefined : template,
        addGenerationPrompt: add_generation_prompt,
        variables,
      };
      if (!tokenize) return rendered(tok, messages, { ...chat, tokenize: false });
      /** @type {CallOptions} */
      const { text_pair, add_special_tokens, return_token_type_ids } = tokenizer_kwargs ?? {};
      if (text_pair || add_special_tokens) throw lack("text_pair or add_special_tokens in tokenizer_kwargs");
      const ids = rendered(tok, messages, chat);
      const row = rowOf(ids, (return_token_type_ids ?? self.return_token_type_ids) ? ids.map(() => 0) : undefined);
      const inputs = batchOf([row], false, { padding, truncation, max_length, return_tensor, ...tokenizer_kwargs });
      return return_dict ? inputs : inputs.input_ids;
    },
    get_chat_template() {
      throw lack("get_chat_template");
    },
  });
}

/** @param {ArrayLike<number | bigint>} ids @param {ArrayLike<number | bigint>} [typeIds] @returns {Row} */
function rowOf(ids, typeIds) {
  const row = { input_ids: Array.from(ids, Number), attention_mask: new Array(ids.length).fill(1) };
  return typeIds ? { ...row, token_type_ids: Array.from(typeIds, Number) } : row;
}
