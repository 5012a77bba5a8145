// The host's own, which are faster, where it has them.

import * as ours from "./utf8.js";

export const TextEncoder = globalThis.TextEncoder ?? ours.TextEncoder;
export const TextDecoder = globalThis.TextDecoder ?? ours.TextDecoder;
