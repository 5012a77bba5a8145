// From ids to text: the tokenizer's methods of that kind, documented in types/tokenizer.d.ts.

import * as abi from "./abi.js";
import { decodeFlags, integer, integers, string } from "./arguments.js";

/** @import { Engine } from "./engine.js" */
/** @import { Tokenizer } from "../types/tokenizer.js" */

/** @type {(engine: Engine) => Pick<Tokenizer, "decode" | "decodeStream">} */
export const decodingMethods = (engine) => ({
  decode(ids, options) {
    const flags = options === undefined ? 0 : decodeFlags(options, []);
    return engine.call(abi.CALL_DECODE, { flags, ids: integers(ids) }, String).data;
  },

  decodeStream(promptIds = [], options = {}) {
    const start = {
      flags: decodeFlags(options, ["stop", "stopIds"]),
      ids: integers(promptIds),
      texts: [options.stop ?? []].flat().map((stop) => string(stop, "stop")),
      words: integers(options.stopIds ?? [], "stopIds"),
    };
    // The state lives on this side, so a stream needs no freeing.
    const buffer = engine.call(abi.CALL_START_STREAM, start, Uint8Array).data;
    const oneId = new Uint32Array(1);
    let stopped = false;

    /** @type {(ids?: Uint32Array, flags?: number) => string} */
    const feed = (ids, flags) => {
      const { data, words } = engine.call(abi.CALL_DECODE_STREAM, { flags, ids, buffer }, String);
      stopped = words[0] > 0;
      return data;
    };

    return {
      step(id) {
        oneId[0] = integer(id, "id");
        return feed(oneId);
      },
      extend: (ids) => feed(integers(ids)),
      flush: () => feed(undefined, abi.FLUSH),
      get stopped() {
        return stopped;
      },
    };
  },
});
