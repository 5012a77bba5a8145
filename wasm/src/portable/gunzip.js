// In place of ../gunzip.js for hosts that may have no DecompressionStream: Vercel's edge, React Native and Jest's jsdom.
// RFC 1952 describes the wrapper, and RFC 1951 the blocks. The wrapper's checksum is passed over: a .tok has its own.

import { SIZE_BYTES_MAX } from "../gunzip.js";

const [HAS_HEAD_CHECK, HAS_EXTRA, HAS_NAME, HAS_COMMENT] = [2, 4, 8, 16];
const [STORED, FIXED, DYNAMIC] = [0, 1, 2];
const END_OF_BLOCK = 256;
const LENGTHS_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
const DAMAGED = "it is damaged or cut short";

/** @typedef {{ counts: Uint16Array, symbols: number[] }} Code How many codes have each length, and the symbols in order. */

/** @type {(lengths: Uint8Array) => Code} */
function codeOf(lengths) {
  const counts = new Uint16Array(16);
  /** @type {number[]} */
  const symbols = [];
  lengths.forEach((length, symbol) => {
    counts[length]++;
    if (length) symbols.push(symbol);
  });
  return { counts, symbols: symbols.sort((a, b) => lengths[a] - lengths[b] || a - b) };
}

/** @type {(bytes: Uint8Array) => number} */
function headSize(bytes) {
  const flags = bytes[3];
  let size = 10;
  if (flags & HAS_EXTRA) size += 2 + bytes[size] + 256 * bytes[size + 1];
  for (const flag of [HAS_NAME, HAS_COMMENT]) if (flags & flag) size = bytes.indexOf(0, size) + 1 || bytes.length;
  return flags & HAS_HEAD_CHECK ? size + 2 : size;
}

/** @type {(input: Uint8Array, output: Uint8Array) => void} */
function inflate(input, output) {
  let read = 0;
  let written = 0;
  let held = 0;
  let heldCount = 0;

  /** @type {(count: number) => number} */
  const bits = (count) => {
    for (; heldCount < count; heldCount += 8) {
      if (read == input.length) throw DAMAGED;
      held |= input[read++] << heldCount;
    }
    const value = held & ((1 << count) - 1);
    held >>= count;
    heldCount -= count;
    return value;
  };

  /**
   * The codes of one length are consecutive numbers, and follow those of the length before, doubled.
   * @type {(code: Code) => number}
   */
  const symbol = ({ counts, symbols }) => {
    for (let length = 1, rank = 0, shorter = 0; length < 16; shorter += counts[length], rank -= counts[length++]) {
      rank = 2 * rank + bits(1);
      if (rank < counts[length]) return symbols[shorter + rank];
    }
    throw DAMAGED;
  };

  const dynamicCodes = () => {
    const [literalCount, distanceCount, headCount] = [bits(5) + 257, bits(5) + 1, bits(4) + 4];
    const head = new Uint8Array(LENGTHS_ORDER.length);
    for (let index = 0; index < headCount; index++) head[LENGTHS_ORDER[index]] = bits(3);
    const headCode = codeOf(head);
    const lengths = new Uint8Array(literalCount + distanceCount);
    for (let at = 0; at < lengths.length;) {
      const kind = symbol(headCode);
      const times = kind < 16 ? 1 : kind == 16 ? 3 + bits(2) : kind == 17 ? 3 + bits(3) : 11 + bits(7);
      lengths.fill(kind < 16 ? kind : kind == 16 ? lengths[at - 1] : 0, at, (at += times));
    }
    return [codeOf(lengths.subarray(0, literalCount)), codeOf(lengths.subarray(literalCount))];
  };

  const fixedCodes = [new Uint8Array(288).fill(8).fill(9, 144, 256).fill(7, 256, 280), new Uint8Array(30).fill(5)].map(
    codeOf,
  );

  /**
   * Lengths and distances come in groups of 2 ** groupBits symbols. After the second, each group has one more extra bit.
   * @type {(index: number, groupBits: number) => number}
   */
  const amount = (index, groupBits) => {
    const extra = (index >> groupBits) - 1;
    return extra < 1 ? index : ((index - (extra << groupBits)) << extra) + bits(extra);
  };

  /** @type {(codes: Code[]) => void} */
  const codedBlock = ([literals, distances]) => {
    for (let next; (next = symbol(literals)) != END_OF_BLOCK;) {
      if (next < END_OF_BLOCK) {
        output[written++] = next;
      } else {
        const end = written + (next == 285 ? 258 : 3 + amount(next - 257, 2));
        const distance = 1 + amount(symbol(distances), 1);
        if (distance > written) throw DAMAGED;
        for (; written < end; written++) output[written] = output[written - distance];
      }
      if (written > output.length) throw DAMAGED;
    }
  };

  for (let isLast = 0; !isLast;) {
    isLast = bits(1);
    const kind = bits(2);
    if (kind == STORED) {
      bits(heldCount);
      const size = bits(16);
      if (size + bits(16) != 0xffff) throw DAMAGED;
      for (let index = 0; index < size; index++) output[written++] = bits(8);
    } else if (kind == FIXED || kind == DYNAMIC) {
      codedBlock(kind == FIXED ? fixedCodes : dynamicCodes());
    } else {
      throw DAMAGED;
    }
  }
  if (written != output.length || read != input.length) throw DAMAGED;
}

/** @type {typeof import("../gunzip.js").gunzip} */
export const gunzip = async (bytes) => {
  const size = bytes.subarray(-4).reduceRight((total, byte) => 256 * total + byte, 0);
  if (size > SIZE_BYTES_MAX) throw `${DAMAGED}, or over 256 MiB`;
  const output = new Uint8Array(size);
  inflate(bytes.subarray(headSize(bytes), -8), output);
  return output;
};
