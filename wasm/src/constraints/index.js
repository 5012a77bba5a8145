// `dottok/constraints`, documented in types/constraints.d.ts.

import code from "../../dist/dottok-constraints.js";
import { addOn } from "../add-ons/starting.js";
import { shared } from "../error.js";
import { createMatcher, createReplyMasks } from "./matcher.js";

/** @import { Tokenizer } from "../../types/tokenizer.js" */

const engineOf = addOn(code);

/** @type {typeof import("../../types/constraints.js").matcher} */
export const matcher = (tokenizer, options) => createMatcher(engineOf(tokenizer), options);

/**
 * A reply finds its masks here, so that `dottok/chat` carries none of this module.
 * @type {(tokenizer: Tokenizer, prompt: Uint32Array, value: Uint8Array, ids: number[]) => unknown}
 */
shared.replyMasks = (tokenizer, prompt, value, ids) => createReplyMasks(engineOf(tokenizer), prompt, value, ids);
