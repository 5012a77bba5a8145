// What a panel shows: tokens, the text that each covers, and what kind each is.

import { counted, rounded } from "./figures.js";
import { timeBestPass, timeOnePass } from "./measure.js";

/** @import { EncodeOptions, Tokenizer } from "../types/core.js" */
/** @import { Reply } from "./reply-view.js" */

/**
 * @typedef {"text" | "template" | "added" | "control" | "unknown"} Kind
 * @typedef {object} Encoding
 * @property {Tokenizer} tokenizer
 * @property {string} text
 * @property {Uint32Array} ids
 * @property {Uint32Array} offsets A start and an end in `text` for each id.
 * @property {(index: number) => Kind} kindAt
 * @property {string} note Stands under the number of tokens.
 * @property {(isStale: () => boolean) => Promise<[figure: string, note: string]>} speed
 * @property {() => Reply} [readReply]
 * @typedef {(tokenizer: Tokenizer) => Encoding | Promise<Encoding>} Encoder
 */

const ONE_PASS_BYTES_MIN = 50_000;

/** @type {(text: string, sizeBytes: number, options: EncodeOptions) => Encoder} */
export const textEncoder = (text, sizeBytes, options) => (tokenizer) => {
  // Timed first, while the word cache has not seen this text.
  const passMs = sizeBytes >= ONE_PASS_BYTES_MIN ? timeOnePass(tokenizer, text, options) : 0;
  const { ids, offsets } = tokenizer.encodeWithOffsets(text, options);
  const rate = (/** @type {number} */ ms) => `${rounded(sizeBytes / ms / 1e3)} MB/s`;
  return {
    tokenizer,
    text,
    ids,
    offsets,
    kindAt(index) {
      const id = ids[index];
      const source = text.slice(offsets[2 * index], offsets[2 * index + 1]);
      if (id === tokenizer.unkTokenId && source && source.trim() != tokenizer.idToToken(id)) return "unknown";
      return !tokenizer.controlTokenIds.includes(id) ? "text" : source ? "control" : "added";
    },
    note:
      !text || !ids.length
        ? ""
        : `${sizeBytes == ids.length ? counted(1, "byte") : `${rounded(sizeBytes / ids.length)} bytes`} each`,
    async speed(isStale) {
      if (!text) return ["–", ""];
      if (passMs) return [rate(passMs), `one pass, ${rounded(passMs)} ms`];
      return [rate(await timeBestPass(tokenizer, text, options, isStale)), "repeated, so warm"];
    },
  };
};
