// Modules beside the tokenizer's own, such as chat's, whose calls are synchronous.

import { instantiate, instantiateAsync } from "./engine.js";
import { shared } from "./error.js";

export { instantiateAsync };

/** @type {(() => Promise<void>)[]} */
const starters = (shared.starters ??= []);

/**
 * Gives a function that gives the module's one instance, which is made on first use or by `startLazyInstances`.
 * @type {(code: () => unknown) => () => WebAssembly.Instance}
 */
export const lazyInstance = (code) => {
  /** @type {WebAssembly.Instance | undefined} */
  let instance;
  starters.push(async () => {
    // A failure is reported by the first use, so that it doesn't stop a tokenizer from loading.
    const started = instance ?? (await instantiateAsync(code()).catch(() => undefined));
    instance ??= started;
  });
  return () => (instance ??= instantiate(code()));
};

/** For hosts that start a module only asynchronously. */
export const startLazyInstances = () => Promise.all(starters.map((start) => start()));
