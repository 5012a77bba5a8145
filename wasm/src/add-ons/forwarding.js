// An add-on module's import that makes a call on the tokenizer, whose module has another memory.

import * as abi from "../abi.js";
import { fail } from "../error.js";
import { writeText } from "../text.js";

/** @import { Engine } from "../engine.js" */
/** @typedef {{ wasm: import("../wasm-engine.js").Exports, worker: number }} Instance */

/** @type {(addOn: Instance, tokenizer: Engine, requestAt: number, replyAt: number, errorAt: number) => number} */
export function forward({ wasm, worker }, tokenizer, requestAt, replyAt, errorAt) {
  /** The memory may grow meanwhile, so no view is kept. @type {(address: number) => Uint32Array} */
  const wordsAt = (address) => new Uint32Array(wasm.memory.buffer, address >>> 0);
  const fields = wordsAt(requestAt);

  /** An array's address is followed by its length. @type {(offset: number, View: any) => any} */
  const arrayAt = (offset, View) =>
    fields[offset >> 2] ? new View(wasm.memory.buffer, fields[offset >> 2], fields[(offset + 4) >> 2]) : undefined;

  /** @type {(array: any) => number} */
  const copiedIn = (array) => {
    const address = wasm.dottok_worker_allocate(worker, array.byteLength) >>> 0 || fail("out of memory");
    if (array.length) new array.constructor(wasm.memory.buffer, address).set(array);
    return address;
  };

  /** @type {(failure: any) => number} A failed reply, or an exception. */
  const failed = ({ status = abi.OUT_OF_MEMORY, detail, message }) => {
    const error = wordsAt(errorAt);
    error[abi.ERROR_STATUS_AT >> 2] = status;
    error[abi.ERROR_DETAIL_AT >> 2] = detail;
    const room = new Uint8Array(wasm.memory.buffer, errorAt >>> 0, abi.SIZEOF_ERROR - 1);
    error[abi.ERROR_MESSAGE_SIZE_AT >> 2] = writeText(message, room, abi.ERROR_MESSAGE_AT);
    return status;
  };

  try {
    const request = {
      flags: fields[abi.REQUEST_FLAGS_AT >> 2],
      text: arrayAt(abi.REQUEST_TEXT_AT, Uint8Array),
      textEnds: arrayAt(abi.REQUEST_TEXT_ENDS_AT, Uint32Array),
      ids: arrayAt(abi.REQUEST_IDS_AT, Uint32Array),
      words: arrayAt(abi.REQUEST_WORDS_AT, Uint32Array),
      buffer: arrayAt(abi.REQUEST_BUFFER_AT, Uint8Array),
    };
    const reply = tokenizer.attempt(fields[abi.REQUEST_CALL_AT >> 2], request, Uint8Array);
    if (reply.status) return failed(reply);
    const { data, count, words } = reply;
    // In the order of dottok_reply's fields.
    const answer = [copiedIn(data), count, count && data.length / count, copiedIn(words), words.length];
    wordsAt(replyAt).set(answer);
    return abi.OK;
  } catch (error) {
    // Only memory can fail here. An exception must not pass through the module, whose stack would stay as it is.
    return failed(error);
  }
}
