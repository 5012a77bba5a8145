// The engine over an instance of a WASM module, or of its translation. An instance holds one tokenizer.

import * as abi from "./abi.js";
import { NO_WORDS, checkAbi, checked, createEngine } from "./engine.js";
import { fail } from "./error.js";
import { BYTES_PER_UNIT, toText, writeText } from "./text.js";

/** @import { Engine, Output, Request } from "./engine.js" */
/** @typedef {Record<string, (...numbers: number[]) => number> & { memory: WebAssembly.Memory }} Exports */

const SIZE_BYTES_MAX = 2 ** 32 - 1;
const SHORT_LENGTH_MAX = 2 ** 16;
/** For the template, beyond an id for each byte. */
const SHORT_SPARE_IDS = 64;

/** @type {(backend: Engine["backend"], wasm: Exports, file: Uint8Array, cacheSize: number) => Engine} */
export function openWasm(backend, wasm, file, cacheSize) {
  checkAbi(wasm.dottok_abi_version?.());
  const { memory, dottok_worker_reset: reset, dottok_worker_allocate: allocate, dottok_worker_call: run } = wasm;
  let buffer = memory.buffer;
  let bytes = new Uint8Array(buffer);
  let words = new Uint32Array(buffer);

  /** Any function of the module may grow its memory, which ends the old views. */
  const renewViews = () => {
    if (buffer === memory.buffer) return;
    buffer = memory.buffer;
    bytes = new Uint8Array(buffer);
    words = new Uint32Array(buffer);
  };

  /** @type {(address: number) => number} */
  const allocated = (address) => {
    renewViews();
    return address >>> 0 || fail("out of memory");
  };

  const requestAt = allocated(wasm.dottok_managed_allocate(abi.SIZEOF_REQUEST + abi.SIZEOF_REPLY + abi.SIZEOF_ERROR));
  const replyAt = requestAt + abi.SIZEOF_REQUEST;
  const errorAt = replyAt + abi.SIZEOF_REPLY;

  /** @type {(address: number) => number} */
  const wordAt = (address) => words[address >>> 2];

  const failure = () => {
    const messageAt = errorAt + abi.ERROR_MESSAGE_AT;
    return {
      status: wordAt(errorAt + abi.ERROR_STATUS_AT) | 0,
      detail: wordAt(errorAt + abi.ERROR_DETAIL_AT) | 0,
      message: toText(bytes.subarray(messageAt, messageAt + wordAt(errorAt + abi.ERROR_MESSAGE_SIZE_AT))),
    };
  };

  const fileAt = allocated(wasm.dottok_managed_allocate(file.length));
  bytes.set(file, fileAt);
  const worker = wasm.dottok_worker_open(fileAt, file.length, cacheSize, errorAt);
  renewViews();
  if (!worker) checked(failure());

  /** An absent value is stored as 0. @type {(offset: number, value: any) => void} */
  const setField = (offset, value) => {
    words[(requestAt + offset) >>> 2] = value;
  };

  /**
   * Takes memory for one of the request's arrays. Its address is followed by its length.
   * @type {(offset: number, length: number, size: number) => number}
   */
  const reserve = (offset, length, size) => {
    const address = allocated(allocate(worker, Math.min(size, SIZE_BYTES_MAX)));
    setField(offset, address);
    setField(offset + 4, length);
    return address;
  };

  /** @type {(offset: number, array: Uint32Array) => void} */
  const putWords = (offset, array) => {
    const address = reserve(offset, array.length, 4 * array.length);
    words.set(array, address >>> 2);
  };

  /** @type {(offset: number, array: Uint8Array) => void} */
  const putBytes = (offset, array) => {
    const address = reserve(offset, array.length, array.length);
    bytes.set(array, address);
  };

  /** @type {(texts: readonly string[], goesOn?: readonly boolean[]) => void} */
  const putTexts = (texts, goesOn) => {
    let room = 0;
    for (let index = 0; index < texts.length; index++) room += BYTES_PER_UNIT * texts[index].length;
    const endsAt = reserve(abi.REQUEST_TEXT_ENDS_AT, texts.length, 4 * texts.length + room);
    const textAt = endsAt + 4 * texts.length;
    let size = 0;
    for (let index = 0; index < texts.length; index++) {
      size += writeText(texts[index], bytes, textAt + size);
      words[(endsAt >>> 2) + index] = goesOn?.[index] ? size + abi.GOES_ON : size;
    }
    setField(abi.REQUEST_TEXT_AT, textAt);
    setField(abi.REQUEST_TEXT_SIZE_AT, size);
  };

  /** @type {(address: number, count: number) => Uint32Array<ArrayBuffer>} */
  const copyWords = (address, count) => {
    try {
      return words.slice(address >>> 2, (address >>> 2) + count);
    } catch (error) {
      fail("out of memory", error);
    }
  };

  /** @type {(Output: Output, address: number, size: number) => unknown} */
  const copyData = (Output, address, size) => {
    if (Output === Uint32Array) return copyWords(address, size >>> 2);
    try {
      if (Output === String) return toText(bytes.subarray(address, address + size));
      // A short slice lives on the heap, and is far cheaper than a buffer of its own.
      const copy = bytes.slice(address, address + size);
      return Output === Uint8Array ? copy : new BigInt64Array(copy.buffer);
    } catch (error) {
      fail("out of memory", error);
    }
  };

  /** @type {(Output?: Output) => object} */
  const readReply = (Output) => {
    const count = wordAt(replyAt + abi.REPLY_COUNT_AT);
    const size = count * wordAt(replyAt + abi.REPLY_ITEM_SIZE_AT);
    const wordCount = wordAt(replyAt + abi.REPLY_WORD_COUNT_AT);
    return {
      data: Output && copyData(Output, wordAt(replyAt + abi.REPLY_DATA_AT), size),
      count,
      words: wordCount ? copyWords(wordAt(replyAt + abi.REPLY_WORDS_AT), wordCount) : NO_WORDS,
      handle: wordAt(replyAt + abi.REPLY_HANDLE_AT),
    };
  };

  /** @type {(call: number, request: Request, Output?: Output) => object} */
  const attempt = (call, request, Output) => {
    reset(worker);
    bytes.fill(0, requestAt, replyAt);
    setField(abi.REQUEST_CALL_AT, call);
    setField(abi.REQUEST_FLAGS_AT, request.flags);
    setField(abi.REQUEST_HANDLE_AT, request.handle);
    setField(abi.REQUEST_REACH_AT, request.reach);
    if (request.texts) putTexts(request.texts, request.goesOn);
    if (request.text) putBytes(abi.REQUEST_TEXT_AT, request.text);
    if (request.textEnds) putWords(abi.REQUEST_TEXT_ENDS_AT, request.textEnds);
    if (request.ids) putWords(abi.REQUEST_IDS_AT, request.ids);
    if (request.words) putWords(abi.REQUEST_WORDS_AT, request.words);
    if (request.value) putBytes(abi.REQUEST_VALUE_AT, request.value);
    if (request.buffer) putBytes(abi.REQUEST_BUFFER_AT, request.buffer);

    const status = run(worker, requestAt, replyAt, errorAt);
    renewViews();
    if (status) return failure();
    if (request.buffer) {
      const address = wordAt(requestAt + abi.REQUEST_BUFFER_AT);
      request.buffer.set(bytes.subarray(address, address + request.buffer.length));
    }
    return readReply(Output);
  };

  const encoder = wasm.dottok_worker_encoder?.(worker);
  let shortLengthMax = encoder ? SHORT_LENGTH_MAX : -1;

  /** @type {Engine["encodeShort"]} */
  const encodeShort = (text, flags) => {
    if (text.length > shortLengthMax) return;
    const capacity = BYTES_PER_UNIT * text.length + SHORT_SPARE_IDS;
    reset(worker);
    const idsAt = allocated(allocate(worker, 4 * capacity + BYTES_PER_UNIT * text.length));
    const textAt = idsAt + 4 * capacity;
    const status = wasm.dottok_encode(encoder, textAt, writeText(text, bytes, textAt), flags, idsAt, capacity, replyAt);
    if (status == abi.OK) return copyWords(idsAt, wordAt(replyAt));
    // So that texts which need the managed layer's scratch are not encoded twice.
    if (status == abi.MEMORY_TOO_SMALL) shortLengthMax = text.length - 1;
  };

  return Object.assign(createEngine(backend, attempt, wasm.dottok_managed_drop), { encodeShort, wasm, worker });
}
