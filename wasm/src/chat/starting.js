// The chat module, with the import that only it has.

import { readDouble } from "../add-ons/doubles.js";
import { addOn } from "../add-ons/starting.js";

/** @type {(code: () => unknown) => ReturnType<typeof addOn>} */
export function chatAddOn(code) {
  /** @type {(tokenizer: any) => any} */
  const engineOf = addOn(code, (engine) => ({
    read_double: (/** @type {[number, number, number]} */ ...places) =>
      readDouble(engineOf({ engine }).wasm.memory.buffer, ...places),
  }));
  return engineOf;
}
