// Token masks, for a schema, a pattern, some choices or a reply.

import * as abi from "../abi.js";
import { createHandle } from "../add-ons/handles.js";
import { optionsTree } from "../add-ons/value-tree.js";
import { checkNames, integers, refuse } from "../arguments.js";
import { toBytes } from "../bytes.js";

/** @import { Engine } from "../engine.js" */
/** @import { Matcher, MatcherOptions } from "../../types/constraints.js" */

/**
 * The bytes of a typed array. It is known by its tag, since it may come from another realm, as under Jest.
 * @type {(array: any, name: string, kinds: string[]) => Uint8Array}
 */
const bytesOf = (array, name, kinds) =>
  kinds.includes(array?.[Symbol.toStringTag]) ? toBytes(array) : refuse(name, `a ${kinds[0]}`, array);

/** @type {(engine: Engine, use: () => unknown) => Pick<Matcher, "fillMask" | "maskLogits">} */
const masksOf = (engine, use) => ({
  fillMask(words) {
    const buffer = bytesOf(words, "words", ["Uint32Array", "Int32Array"]);
    engine.call(abi.CALL_MATCHER_FILL_MASK, { handle: use(), buffer });
  },
  maskLogits(logits) {
    const buffer = bytesOf(logits, "logits", ["Float32Array"]);
    engine.call(abi.CALL_MATCHER_MASK_LOGITS, { handle: use(), buffer });
  },
});

/**
 * `value` is its request, and `ids` are those that it has accepted.
 * @type {(engine: Engine, value: Uint8Array, ids: number[]) => Matcher}
 */
function matcherOf(engine, value, ids) {
  const { use } = createHandle(engine, () => {
    const { handle } = engine.call(abi.CALL_MATCHER_NEW, { value });
    engine.call(abi.CALL_MATCHER_ACCEPT, { handle, ids: integers(ids) });
    return handle;
  });
  return {
    ...masksOf(engine, use),
    accept(id) {
      const given = integers([id], "id");
      const isAllowed = engine.call(abi.CALL_MATCHER_ACCEPT, { handle: use(), ids: given }).count > 0;
      if (isAllowed) ids.push(given[0]);
      return isAllowed;
    },
    get isComplete() {
      return engine.call(abi.CALL_MATCHER_ACCEPT, { handle: use() }).words[0] > 0;
    },
    rollback(count = 1) {
      const words = integers([count], "count");
      engine.call(abi.CALL_MATCHER_ROLLBACK, { handle: use(), words });
      ids.length -= words[0];
    },
    copy: () => matcherOf(engine, value, [...ids]),
    forcedIds: () => engine.call(abi.CALL_MATCHER_FORCED_IDS, { handle: use() }, Uint32Array).data,
  };
}

/** @type {(engine: Engine, options: MatcherOptions) => Matcher} */
export function createMatcher(engine, options) {
  checkNames(options, ["jsonSchema", "regex", "choices", "anyOrder", "maxWhitespace", "stopIds"]);
  const stopIds = options.stopIds && [...integers(options.stopIds, "stopIds")];
  return matcherOf(engine, optionsTree({ ...options, stopIds }, true), []);
}

/**
 * `ids` is the reply's own list, which grows. The matcher catches up with it before each mask.
 * @type {(engine: Engine, prompt: Uint32Array, value: Uint8Array, ids: number[]) => ReturnType<typeof masksOf>}
 */
export function createReplyMasks(engine, prompt, value, ids) {
  let followedCount = 0;
  const { use } = createHandle(engine, () => {
    followedCount = 0;
    return engine.call(abi.CALL_REPLY_MATCHER_NEW, { ids: prompt, value }).handle;
  });
  return masksOf(engine, () => {
    const handle = use();
    engine.call(abi.CALL_MATCHER_FOLLOW, { handle, ids: integers(ids.slice(followedCount)) });
    followedCount = ids.length;
    return handle;
  });
}
