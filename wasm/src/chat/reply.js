// From a model's ids back to a message.

import * as abi from "../abi.js";
import { createHandle } from "../add-ons/handles.js";
import { optionsTree } from "../add-ons/value-tree.js";
import { checkNames, integer, integers, refuse } from "../arguments.js";
import { fail } from "../error.js";

/** @import { Engine, Reply } from "../engine.js" */
/** @import { Matcher } from "../../types/constraints.js" */
/** @import { FinishReason, ReplyEvent, ReplyOptions, ReplyStream } from "../../types/chat.js" */
/** @import { Integers } from "../../types/tokenizer.js" */
/** @typedef {Pick<Matcher, "fillMask" | "maskLogits">} Masks */
/** @typedef {(prompt: Uint32Array, value: Uint8Array, ids: number[]) => Masks | undefined} MakeMasks */

/** @type {(FinishReason | null)[]} */
const FINISH_REASONS = [null, "stop", "tool_calls", "length", "malformed"];
const EVENT_TYPES = ["content", "reasoning", "tool_call_start", "tool_call_delta", "tool_call_end"];
/** A step's words are the finish reason, the number of ids taken, and then the events. */
const FIRST_EVENT_AT = 2;
const [TYPE, INDEX, IS_COMPLETE, TEXT_END, NAME_END, ID_END, EVENT_WORDS] = [0, 1, 2, 3, 4, 5, 6];

/** In UTF-8. A pair of surrogates takes four. @type {(unit: number) => number} */
const bytesOfUnit = (unit) => (unit < 0x80 ? 1 : unit < 0x800 || unit >> 11 == 0x1b ? 2 : 3);

/** @type {(step: Reply<string>) => ReplyEvent[]} */
function eventsOf({ data, words }) {
  /** @type {any[]} */
  const events = [];
  const isAscii = data.length == words[words.length - 1];
  let unitCount = 0;
  let byteCount = 0;
  /** @type {(endBytes: number) => string} */
  const textUpTo = (endBytes) => {
    const start = unitCount;
    if (isAscii) unitCount = endBytes;
    else while (byteCount < endBytes) byteCount += bytesOfUnit(data.charCodeAt(unitCount++));
    return data.slice(start, unitCount);
  };
  for (let at = FIRST_EVENT_AT; at < words.length; at += EVENT_WORDS) {
    const type = EVENT_TYPES[words[at + TYPE]];
    const text = textUpTo(words[at + TEXT_END]);
    if (words[at + TYPE] < abi.EVENT_TOOL_CALL_START) events.push({ type, text });
    else {
      const [name, id] = [textUpTo(words[at + NAME_END]), textUpTo(words[at + ID_END])];
      events.push({ type, text, index: words[at + INDEX], name, id, complete: words[at + IS_COMPLETE] > 0 });
    }
  }
  return events;
}

/**
 * `makeMasks` is asked at the first mask, if there is one.
 * @type {(engine: Engine, promptIds: Integers, options?: ReplyOptions, makeMasks?: MakeMasks) => ReplyStream}
 */
export function createReply(engine, promptIds, options = {}, makeMasks) {
  checkNames(options, ["tools", "stop", "toolChoice", "jsonSchema", "anyOrder"]);
  const { tools, stop, ...constraint } = options;
  const prompt = integers(promptIds, "promptIds").slice();
  const value = optionsTree({ tools, stop });
  // Written now, so that the masks and the parser agree whatever the caller changes later.
  const maskValue = optionsTree({ tools, ...constraint }, true);
  const oneId = new Uint32Array(1);
  /** @type {number[]} */
  const ids = [];
  /** @type {FinishReason | null} */
  let finishReason = null;
  /** @type {string | undefined} The result as JSON, once `finish` has been called. */
  let finalResult;
  /** @type {Masks | undefined} */
  let masks;

  const handle = createHandle(engine, () => {
    const made = engine.call(abi.CALL_REPLY_NEW, { ids: prompt, value }).handle;
    if (ids.length) engine.call(abi.CALL_REPLY_STEP, { handle: made, ids: integers(ids) });
    return made;
  });

  /** @type {(given: Uint32Array, flags?: number) => ReplyEvent[]} */
  const feed = (given, flags) => {
    if (finalResult) return [];
    const step = engine.call(abi.CALL_REPLY_STEP, { handle: handle.use(), ids: given, flags }, String);
    finishReason = FINISH_REASONS[step.words[0]];
    for (let index = 0; index < step.words[1]; index++) ids.push(given[index]);
    return eventsOf(step);
  };
  const result = () => finalResult ?? engine.call(abi.CALL_REPLY_MESSAGE, { handle: handle.use() }, String).data;
  const masker = () =>
    (masks ??=
      makeMasks?.(prompt, maskValue, ids) ??
      fail('masks need their module: add import "dottok/constraints", or the like for your package'));

  /** @type {ReplyStream} */
  const reply = {
    step(id) {
      oneId[0] = integer(id, "id");
      return feed(oneId);
    },
    extend: (more) => feed(integers(more)),
    finish() {
      const events = feed(new Uint32Array(), abi.FLUSH);
      finalResult = result();
      handle.drop();
      return events;
    },
    events(/** @type {any} */ source) {
      if (source?.[Symbol.asyncIterator]) return /** @type {any} */ (awaitEvents(reply, source));
      return source?.[Symbol.iterator] ? iterateEvents(reply, source) : refuse("ids", "an iterable", source);
    },
    fillMask: (words) => masker().fillMask(words),
    maskLogits: (logits) => masker().maskLogits(logits),
    get finished() {
      return finishReason != null;
    },
    get finishReason() {
      return finishReason;
    },
    get ids() {
      return integers(ids);
    },
    get message() {
      return JSON.parse(result()).message;
    },
    get brokenCalls() {
      return JSON.parse(result()).broken_calls;
    },
  };
  return reply;
}

/** @type {(engine: Engine, ids: Integers, options?: { prefix?: Integers, tools?: any }) => ReplyStream["message"]} */
export function parse(engine, ids, options = {}) {
  checkNames(options, ["prefix", "tools"]);
  const reply = createReply(engine, options.prefix ?? [], { tools: options.tools });
  reply.extend(ids);
  reply.finish();
  return reply.message;
}

/** @type {(reply: ReplyStream, ids: Iterable<number | bigint>) => Generator<ReplyEvent>} */
function* iterateEvents(reply, ids) {
  for (const id of ids) {
    yield* reply.step(id);
    if (reply.finished) break;
  }
  yield* reply.finish();
}

/** @type {(reply: ReplyStream, ids: AsyncIterable<number | bigint>) => AsyncGenerator<ReplyEvent>} */
async function* awaitEvents(reply, ids) {
  for await (const id of ids) {
    yield* reply.step(id);
    if (reply.finished) break;
  }
  yield* reply.finish();
}
