// An engine makes the calls of the managed layer (dottok_managed.h) for one tokenizer. There are two: wasm-engine.js and
// native/engine.js. Everything above them only converts types.

import { ABI, EXCERPT_LENGTH_MIN, NEED_MORE_TEXT } from "./abi.js";
import { fail } from "./error.js";

/**
 * @typedef {object} Request
 * @property {number} [flags]
 * @property {readonly string[]} [texts]
 * @property {readonly boolean[]} [goesOn] For each text, whether its end has DOTTOK_GOES_ON.
 * @property {Uint8Array} [text] In place of those two, from an add-on module: the texts in UTF-8,
 * @property {Uint32Array} [textEnds] and their ends.
 * @property {Uint32Array} [ids]
 * @property {Uint32Array} [words]
 * @property {Uint8Array} [value]
 * @property {Uint8Array} [buffer] The call may change it.
 * @property {unknown} [handle]
 * @property {number} [reach]
 */

/**
 * Its arrays are the caller's to keep. After a failure it has only the last three.
 * @template Data
 * @typedef {object} Reply
 * @property {Data} data
 * @property {number} count
 * @property {Uint32Array<ArrayBuffer>} words
 * @property {unknown} handle
 * @property {number} [status]
 * @property {number} [detail]
 * @property {string} [message]
 */

/**
 * The form in which a reply's data is wanted.
 * @typedef {StringConstructor | Uint8ArrayConstructor | Uint32ArrayConstructor | BigInt64ArrayConstructor} Output
 */

/**
 * @typedef {<T extends Output>(call: number, request: Request, Output?: T) =>
 *   Reply<T extends StringConstructor ? string : ReturnType<T["prototype"]["slice"]>>} Call
 */

/**
 * @typedef {object} Engine
 * @property {import("../types/tokenizer.js").Tokenizer["backend"]} backend
 * @property {Call} attempt
 * @property {Call} call The same, but a failure is thrown.
 * @property {(handle: any) => void} drop
 * @property {(text: string, flags: number) => Uint32Array<ArrayBuffer> | undefined} [encodeShort] CALL_ENCODE where the
 *   core needs no help. A JIT takes longer to optimize `call` than the module takes to encode a megabyte.
 */

/** @typedef {(file: Uint8Array, cacheSize: number) => Engine} Opener */

export const NO_WORDS = new Uint32Array();

/** @type {<T extends { status?: number, message?: string }>(reply: T) => T} */
export const checked = (reply) => (reply.status ? fail(`${reply.message}`) : reply);

/** @type {(version: unknown) => void} */
export function checkAbi(version) {
  if (version !== ABI) fail("the module is of another version of dottok: build it again");
}

/** @type {(backend: Engine["backend"], attempt: (call: number, request: Request, Output?: Output) => any, drop: Engine["drop"]) => Engine} */
export const createEngine = (backend, attempt, drop) => ({
  backend,
  attempt,
  call: (call, request, Output) => checked(attempt(call, request, Output)),
  drop,
});

/**
 * A string must be copied to be passed. So a call with a budget gets only as much of a long text as it asks for.
 * @type {<T extends Output>(engine: Engine, call: number, request: Request & { texts: readonly string[] }, Output?: T) =>
 *   Reply<ReturnType<T["prototype"]["slice"]>>}
 */
export function callWithExcerpts(engine, call, request, Output) {
  const isLong = request.texts.some((text) => text.length > EXCERPT_LENGTH_MIN);
  for (let reach = 0; isLong;) {
    const texts = request.texts.map((text) => (reach < 0 ? text.slice(reach) : text.slice(0, reach)));
    const goesOn = request.texts.map((text) => text.length > Math.abs(reach));
    /** @type {Reply<any>} */
    const reply = engine.attempt(call, { ...request, texts, goesOn, reach }, Output);
    if (reply.status != NEED_MORE_TEXT) return checked(reply);
    reach = /** @type {number} */ (reply.detail);
  }
  return /** @type {Reply<any>} */ (engine.call(call, request, Output));
}
