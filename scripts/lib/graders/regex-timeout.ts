import { type Context, createContext, Script } from 'node:vm';

export const PATTERN_SECONDS = 5;

const call = new Script('work()');
let context: Context | undefined;

/** Runs a user's patterns on outside text. Gives undefined if they backtrack for longer than the limit. */
export function withRegexTimeout<T>(work: () => T): T | undefined {
  context ??= createContext({});
  context.work = work;
  try {
    return call.runInContext(context, { timeout: PATTERN_SECONDS * 1000 });
  } catch {
    return undefined;
  }
}
