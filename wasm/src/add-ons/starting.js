// Chat and constraints are modules of their own, so that only those who import them download them. Each tokenizer gets its
// own instance of one, which is collected with it.

import { refuse } from "../arguments.js";
import { shared } from "../error.js";
import { start, startAsync } from "../host.js";
import { forward } from "./forwarding.js";

/** @import { Engine, Opener } from "../engine.js" */
/** @import { Tokenizer } from "../../types/tokenizer.js" */

/**
 * Gives a function from a tokenizer to the engine that has this module's calls for it.
 * @type {(code: () => unknown, ownImports?: (engine: Engine) => object) => (tokenizer: Tokenizer) => Engine}
 */
export function addOn(code, ownImports) {
  /** @type {WeakMap<Engine, any>} */
  const engines = new WeakMap();

  /** @type {(main: Engine) => WebAssembly.Imports} */
  const importsFor = (main) => ({
    dottok: {
      forward: (/** @type {[number, number, number]} */ ...records) => forward(engines.get(main), main, ...records),
      ...ownImports?.(main),
    },
  });

  /** @type {(main: Engine, open: Opener) => unknown} */
  const attach = (main, open) => engines.set(main, open(new Uint8Array(), 0));

  // `load` runs these, for hosts that start a module only asynchronously. A failure is left to the first use.
  (shared.starters ??= []).push((/** @type {Engine} */ main) =>
    startAsync(code(), importsFor(main))
      .then((open) => attach(main, open))
      .catch(() => {}),
  );

  return (/** @type {any} */ tokenizer) => {
    /** @type {Engine} */
    const main = tokenizer?.engine ?? refuse("the first argument", "a tokenizer", tokenizer);
    if (main.backend == "native") return main;
    if (!engines.has(main)) attach(main, start(code(), importsFor(main)));
    return engines.get(main);
  };
}
