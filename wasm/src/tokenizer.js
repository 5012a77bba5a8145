// The tokenizer, documented in types/tokenizer.d.ts: what it knows of its vocabulary, and its other methods.

import * as abi from "./abi.js";
import { integer, string } from "./arguments.js";
import { decodingMethods } from "./decoding.js";
import { encodingMethods } from "./encoding.js";
import { checked } from "./engine.js";
import { fail } from "./error.js";

/** @import { Engine, Reply } from "./engine.js" */
/** @import { Tokenizer } from "../types/tokenizer.js" */

const ROLES = {
  bos: abi.BOS_ID,
  eos: abi.EOS_ID,
  pad: abi.PAD_ID,
  unk: abi.UNK_ID,
  cls: abi.CLS_ID,
  sep: abi.SEP_ID,
  mask: abi.MASK_ID,
};
const ID_LISTS = { added: abi.IDS_ADDED, special: abi.IDS_SPECIAL, control: abi.IDS_CONTROL, stop: abi.IDS_STOP };

/** @type {<Data>(reply: Reply<Data>) => Reply<Data> | undefined} */
const ifFound = (reply) => (reply.status == abi.NOT_FOUND ? undefined : checked(reply));

/** @type {(engine: Engine) => Tokenizer} */
export function createTokenizer(engine) {
  /** @type {(key: number) => number | undefined} */
  const setting = (key) => {
    const { count } = engine.call(abi.CALL_GET, { words: Uint32Array.of(key) });
    return count == abi.NONE ? undefined : count;
  };

  /** @type {(firstId: number, count: number) => Reply<Uint8Array<ArrayBuffer>>} */
  const bytesOfTokens = (firstId, count) =>
    engine.call(abi.CALL_TOKEN_BYTES, { words: Uint32Array.of(firstId, count) }, Uint8Array);

  const vocabSize = /** @type {number} */ (setting(abi.VOCAB_SIZE));
  const cleansUp = setting(abi.CLEANS_UP_SPACES);

  /** @type {Partial<Tokenizer> & Record<string, any>} */
  const tokenizer = {
    // For chat and constraints, which may come from another copy of this code.
    engine,
    backend: engine.backend,
    vocabSize,
    modelMaxLength: setting(abi.MODEL_MAX_LENGTH),
    cleanUpTokenizationSpaces: cleansUp === undefined ? undefined : cleansUp > 0,
    ...encodingMethods(engine),
    ...decodingMethods(engine),

    metadata() {
      try {
        return { ...JSON.parse(engine.call(abi.CALL_METADATA, {}, String).data) };
      } catch (error) {
        fail("malformed metadata; convert the .tok file again", error);
      }
    },

    tokenToId: (token) => ifFound(engine.attempt(abi.CALL_TOKEN_TO_ID, { texts: [string(token)] }))?.count,

    idToToken: (id) =>
      ifFound(engine.attempt(abi.CALL_ID_TO_TOKEN, { words: Uint32Array.of(integer(id, "id")) }, String))?.data,

    tokenBytes: (id) => bytesOfTokens(integer(id, "id"), 1).data,

    allTokenBytes() {
      const { data, words: ends } = bytesOfTokens(0, vocabSize);
      const starts = new Uint32Array(vocabSize + 1);
      starts.set(ends, 1);
      return { bytes: data, starts };
    },
  };

  /**
   * A module may lack the feature, so this is asked only on use, and a spread passes over it.
   * @type {(name: string, get: () => unknown) => unknown}
   */
  const defineLazily = (name, get) => Object.defineProperty(tokenizer, name, { get });

  for (const [role, key] of Object.entries(ROLES)) {
    tokenizer[`${role}TokenId`] = setting(key);
    defineLazily(`${role}Token`, () => tokenizer.idToToken?.(setting(key) ?? abi.NONE));
  }
  for (const [name, kind] of Object.entries(ID_LISTS)) {
    const request = { words: Uint32Array.of(kind) };
    defineLazily(`${name}TokenIds`, () => engine.call(abi.CALL_TOKEN_IDS, request, Uint32Array).data);
  }
  return /** @type {Tokenizer} */ (tokenizer);
}
