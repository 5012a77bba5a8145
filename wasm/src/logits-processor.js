// Masks for transformers.js. It uses only the public methods of a matcher or a reply.

import { fail } from "./error.js";

/** @import { Matcher } from "../types/constraints.js" */

/** @type {typeof import("../types/transformers.js").logitsProcessor} */
export function logitsProcessor(source) {
  /** @type {number | undefined} */
  let promptLength;
  /** @type {Matcher[]} */
  const matchers = [];
  return (sequences, logits) => {
    const width = logits.data.length / sequences.length;
    sequences.forEach((ids, row) => {
      promptLength ??= ids.length;
      const rowLogits = /** @type {Float32Array} */ (logits.data).subarray(row * width, (row + 1) * width);
      if ("accept" in source) {
        const matcher = (matchers[row] ??= source.copy());
        // A row that has ended is padded, which the matcher refuses and ignores.
        if (ids.length > promptLength) matcher.accept(ids[ids.length - 1]);
        matcher.maskLogits(rowLogits);
      } else {
        if (row) fail("a reply holds one sequence, not a batch");
        // A streamer may have given the reply these already.
        source.extend(ids.slice(promptLength + source.ids.length));
        source.maskLogits(rowLogits);
      }
    });
    return logits;
  };
}
