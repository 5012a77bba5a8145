// Classes and not plain objects, so that parsed JSON from a user can never pass for one.

import { integer, string } from "./arguments.js";
import { shared } from "./error.js";

/** @typedef {import("../types/tokenizer.js").Trusted} Trusted */
/** @typedef {import("../types/tokenizer.js").Run} Run */

/** @type {typeof import("../types/tokenizer.js").Trusted} */
export const Trusted = (shared.Trusted ??= class Trusted {
  /** @param {string} text */
  constructor(text) {
    this.text = string(text);
  }
});

/** @type {typeof import("../types/tokenizer.js").Run} */
export const Run = (shared.Run ??= class Run {
  /**
   * @param {number} id
   * @param {number} count
   */
  constructor(id, count) {
    this.id = integer(id, "id");
    this.count = integer(count, "count");
  }
});

/** @typedef {import("../types/tokenizer.js").Json} Json */

/** @type {typeof import("../types/tokenizer.js").Json} */
export const Json = (shared.Json ??= class Json {
  /** @param {string} text */
  constructor(text) {
    this.json = string(text);
  }
});
