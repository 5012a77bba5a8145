// One WASM instance holds one tokenizer. Its memory, above the module's own data:
//
//   result | the .tok | tables | encoder | scratch | a call's input | its output, to the end of the memory
//
// Every call starts again at the same place, so memory grows with the largest call and never with their number.

import {
  ENCODER_SIZE,
  ENCODER_SIZE_MIN,
  MEMORY_TOO_SMALL,
  NEED_MORE_TEXT,
  NOT_FOUND,
  OK,
  OUTPUT_TOO_SMALL,
  UNKNOWN_ID,
} from "./abi.js";
import { integer, string } from "./arguments.js";
import { fail } from "./error.js";

/**
 * @template T
 * @typedef {{ BYTES_PER_ELEMENT: number, new (buffer: ArrayBuffer, offset: number, length: number): T }} View
 */

const PAGE_BYTES = 65536;
const OUTPUT_GUESS_BYTES_MAX = 2 ** 28;

const utf8Encoder = new TextEncoder();
const utf8Decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** @type {<T>(allocate: () => T) => T} */
const allocating = (allocate) => {
  try {
    return allocate();
  } catch (error) {
    fail("out of memory", error);
  }
};

/** @type {(bytes: Uint8Array) => string} */
export const toText = (bytes) => allocating(() => utf8Decoder.decode(bytes));

/** @type {<T>(view: { slice(start?: number, end?: number): T }, start?: number, end?: number) => T} */
export const copy = (view, start, end) => allocating(() => view.slice(start, end));

/** @type {(address: number) => number} */
const aligned = (address) => address + (-address & 7);

/**
 * @param {WebAssembly.Instance} instance
 * @param {Uint8Array} file
 * @param {import("../types/tokenizer.js").LoadOptions} [options]
 */
export const open = (instance, file, options) => {
  const encoderSize = Math.max(integer(options?.cacheSize ?? ENCODER_SIZE, "cacheSize"), ENCODER_SIZE_MIN);
  const wasm = /** @type {Record<string, (...numbers: number[]) => number>} */ (instance.exports);
  const memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
  let bytes = new Uint8Array(memory.buffer);
  let words = new Uint32Array(memory.buffer);
  const resultAt = bytes.length;
  const tokenizerAt = resultAt + 4;
  const fileAt = resultAt + 64;
  const tablesAt = aligned(fileAt + file.length);
  let tablesSize = 0;
  let scratchAt = 0;
  let inputAt = 0;
  let inputEnd = 0;
  let encoder = 0;

  /** @type {(size: number) => void} */
  const setScratch = (size) => {
    inputAt = aligned(scratchAt + size);
    wasm.dottok_encoder_set_scratch(encoder, scratchAt, size);
  };

  /** @type {(end: number) => void} */
  const reserve = (end) => {
    if (end <= bytes.length) return;
    try {
      memory.grow((end - bytes.length + PAGE_BYTES - 1) / PAGE_BYTES);
    } catch (error) {
      // Scratch that was promised but not got must not stand in the way of the next call.
      if (encoder) setScratch(0);
      fail("out of memory", error);
    }
    bytes = new Uint8Array(memory.buffer);
    words = new Uint32Array(memory.buffer);
  };

  /** @type {(status: number, detail?: string) => never} */
  const failWith = (status, detail = "") => {
    const start = wasm.dottok_strerror(status);
    fail(toText(bytes.subarray(start, bytes.indexOf(0, start))) + detail);
  };

  reserve(tablesAt);
  bytes.set(file, fileAt);
  for (let status; (status = wasm.dottok_open(fileAt, file.length, tokenizerAt, tablesAt, tablesSize, resultAt));) {
    if (status != MEMORY_TOO_SMALL) failWith(status);
    tablesSize = aligned(words[resultAt / 4]);
    scratchAt = tablesAt + tablesSize + encoderSize;
    reserve(scratchAt + 2 * PAGE_BYTES);
  }
  const tokenizer = words[tokenizerAt / 4];
  encoder = wasm.dottok_encoder_init(tokenizer, tablesAt + tablesSize, encoderSize);
  setScratch(0);

  // A list, because a minifier can't shorten the names of properties.
  return /** @type {const} */ ([
    /**
     * `encodeShort`: a short text's ids, or undefined where `call` has more to do. It is the call that matters most, and `call` would
     * take an engine longer to optimize than the module takes to encode a megabyte.
     * @type {(text: string, flags: number) => Uint32Array<ArrayBuffer> | undefined}
     */
    (text, flags) => {
      if (text.length > PAGE_BYTES) return;
      const outputAt = inputAt + 4 * text.length;
      reserve(outputAt + 16 * text.length);
      const size = utf8Encoder.encodeInto(text, bytes.subarray(inputAt, outputAt)).written;
      if (!wasm.dottok_encode(encoder, inputAt, size, flags, outputAt, (bytes.length - outputAt) / 4, resultAt)) {
        return copy(words, outputAt / 4, outputAt / 4 + words[resultAt / 4]);
      }
    },

    /**
     * `call`: calls `name(encoder, ...layOut(), [output, capacity,] result)`, again if it asks for more memory. Gives the
     * result, or with `Output` a view that lasts until the next call; undefined for "not found" and "need more text".
     * `group` is the number of the view's elements in one of the function's.
     * @type {<T = number>(name: string, feature: string, layOut: () => number[], Output?: View<T>, group?: number) => T}
     */
    (name, feature, layOut, Output, group = 1) => {
      const run = wasm[name] ?? fail(`this module lacks the feature "${feature}"; add it to \`dottok build\``);
      for (let outputSize = 0; ;) {
        inputEnd = inputAt;
        const numbers = layOut();
        const outputAt = aligned(inputEnd);
        const width = group * /** @type {number} */ (Output?.BYTES_PER_ELEMENT);
        // Three ids for four bytes of text is enough for nearly all text, and saves encoding it twice.
        reserve(outputAt + (outputSize || Math.min(3 * (inputEnd - inputAt), OUTPUT_GUESS_BYTES_MAX) + PAGE_BYTES));
        if (Output) numbers.push(outputAt, (bytes.length - outputAt) / width);
        const status = run(encoder, ...numbers, resultAt);
        const result = words[resultAt / 4];
        if (status == OK)
          return Output ? new Output(memory.buffer, outputAt, result * group) : /** @type {any} */ (result);
        if (status == NEED_MORE_TEXT || status == NOT_FOUND) return /** @type {any} */ (undefined);
        if (status == OUTPUT_TOO_SMALL) outputSize = result * width;
        // At least doubling keeps the number of repeats small when each gets a little further.
        else if (status == MEMORY_TOO_SMALL) setScratch(result + inputAt - scratchAt);
        else failWith(status, status == UNKNOWN_ID ? ` (at index ${result})` : "");
      }
    },

    /**
     * `putText`: appends the text to the call's input, with no gap. Gives its address and size.
     * @type {(text: string) => [number, number]}
     */
    (text) => {
      const start = inputEnd;
      reserve(start + 3 * string(text).length);
      inputEnd += utf8Encoder.encodeInto(text, bytes.subarray(start, start + 3 * text.length)).written;
      return [start, inputEnd - start];
    },

    /**
     * `putWords`: appends the numbers to the call's input. Gives their address.
     * @type {(numbers: ArrayLike<any>) => number}
     */
    (numbers) => {
      const start = aligned(inputEnd);
      reserve((inputEnd = start + 4 * numbers.length));
      words.set(numbers, start / 4);
      return start;
    },

    /** `getWords`. @type {(address: number, count: number) => Uint32Array<ArrayBuffer>} */
    (address, count) => copy(words, address / 4, address / 4 + count),

    /** `setting`. @type {(key: number) => number | undefined} */
    (key) => {
      const value = wasm.dottok_get(tokenizer, key);
      return value < 0 ? undefined : value;
    },

    // `metadata`.
    () => toText(bytes.subarray(wasm.dottok_metadata(tokenizer, resultAt)).subarray(0, words[resultAt / 4])),

    // The address of the .tok.
    fileAt,
  ]);
};
