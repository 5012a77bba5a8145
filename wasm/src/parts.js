// Classes and not plain objects, so that parsed JSON from a user can never pass for either.

import { integer, string } from "./arguments.js";

export class Trusted {
  /** @param {string} text */
  constructor(text) {
    this.text = string(text);
  }
}

export class Run {
  /**
   * @param {number} id
   * @param {number} count
   */
  constructor(id, count) {
    this.id = integer(id, "id");
    this.count = integer(count, "count");
  }
}
