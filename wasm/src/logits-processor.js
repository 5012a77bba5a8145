// Masks for transformers.js. It uses only the public methods of a matcher or a reply.

import { fail } from "./error.js";

/** @import { Matcher } from "../types/constraints.js" */

/** @type {typeof import("../types/transformers.js").logitsProcessor} */
export function logitsProcessor(source) {
  /** @type {bigint[] | undefined} */
  let prompt;
  let length = 0;
  /** @type {Matcher[]} */
  let matchers;
  return (sequences, logits) => {
    const [first] = sequences;
    // Within one call of `generate`, the prompt stays and the rows grow by one id at a time.
    if (first.length != ++length || !prompt?.every((id, at) => id == first[at])) {
      prompt = [...first];
      length = first.length;
      matchers = [];
    }
    const promptLength = prompt.length;
    const width = logits.data.length / sequences.length;
    sequences.forEach((ids, row) => {
      const rowLogits = /** @type {Float32Array} */ (logits.data).subarray(row * width, (row + 1) * width);
      if ("accept" in source) {
        const matcher = (matchers[row] ??= source.copy());
        // A row that has ended is padded, which the matcher refuses and ignores.
        if (length > promptLength) matcher.accept(ids[length - 1]);
        matcher.maskLogits(rowLogits);
      } else {
        // A streamer may have given the reply these already.
        const taken = source.ids;
        if (row || taken.some((id, at) => id != Number(ids[promptLength + at])))
          fail("a reply follows one sequence, once");
        source.extend(ids.slice(promptLength + taken.length));
        source.maskLogits(rowLogits);
      }
    });
    return logits;
  };
}
