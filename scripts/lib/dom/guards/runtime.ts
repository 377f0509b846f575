// What the scripts that instrument.ts has rewritten call.
import { unsupported } from '../model/unsupported.ts';
import { hasPortableKeys, power } from './built-ins.ts';
import { inspectThrown, readForLog } from './errors.ts';

/** A promise that has settled already would swallow what its executor throws. */
function watchExecutor(executor: unknown): unknown {
  if (typeof executor !== 'function') return executor;
  return (...values: unknown[]) => {
    try {
      executor(...values);
    } catch (error) {
      guards.unseen++;
      inspectThrown(error);
      guards.unseen--;
      throw error;
    }
  };
}

export const guards = {
  /** How many caught exceptions `inspect` has not passed. */
  unseen: 0,
  inspect: inspectThrown,
  listKeysOf: (value: unknown) => hasPortableKeys(value) ? value : unsupported("listing a browser object's keys"),
  power,
  readForLog,
  unsupported,
  watchExecutor,
};
