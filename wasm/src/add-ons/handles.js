// Replies and matchers have state in an engine's memory, and an app never frees them. Finalizers can't do it either: Hermes
// and some edge hosts have none, and no host runs them inside a loop. So only the most recently used keep their state, and
// one that has lost it is made again from its ids.

/** @import { Engine } from "../engine.js" */

const LIVE_COUNT_AT_FIRST = 16;

/** @typedef {{ use: () => unknown, drop: () => void }} Handle `use` gives the object, for the next call. */

/**
 * The set has the `drop` of each handle that has its object, in the order of last use.
 * @type {WeakMap<Engine, { live: Set<() => void>, countMax: number }>}
 */
const pools = new WeakMap();

/**
 * `make` gives an object in the state that the handle's should have by now.
 * @type {(engine: Engine, make: () => unknown) => Handle}
 */
export function createHandle(engine, make) {
  let object = make();
  const pool = pools.get(engine) ?? { live: new Set(), countMax: LIVE_COUNT_AT_FIRST };
  const { live } = pool;
  pools.set(engine, pool);

  const drop = () => {
    if (live.delete(drop)) engine.drop(object);
    object = undefined;
  };

  const use = () => {
    if (!object) {
      object = make();
      // The app works with more at one time than there was room for.
      pool.countMax++;
    }
    live.delete(drop);
    live.add(drop);
    if (live.size > pool.countMax) {
      const [dropOldest] = live;
      dropOldest();
    }
    return object;
  };

  use();
  return { use, drop };
}
