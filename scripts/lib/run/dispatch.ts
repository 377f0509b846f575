import { setTimeout as sleep } from 'node:timers/promises';
import type { Budget } from '../records/settings.ts';
import type { BudgetTracker } from './budget-tracker.ts';
import type { Executor, Pair } from './local-executor.ts';
import type { RowLog } from './row-log.ts';

export interface Dispatch {
  rowLog: RowLog;
  tracker: BudgetTracker;
  executor: Executor;
  halt: AbortController;
  /** Pairs a minute. */
  rate?: number;
  /** All that the runner may learn of the results. */
  shouldStop?: () => Promise<boolean>;
}

/** Hands out pairs until none is left or the run must stop, then waits for those in flight. Gives the budget that ran out. */
export async function dispatch(
  { rowLog, tracker, executor, halt, rate, shouldStop }: Dispatch,
): Promise<keyof Budget | undefined> {
  let open = 0, onEnd = (): void => {};
  const anyEnds = (): Promise<void> => new Promise((resolve) => onEnd = resolve);
  let obstacle: keyof Budget | undefined;
  const pairs = rowLog.pairs(), again: Pair[] = [];
  let due = 0;
  // Pairs that wait in a queue must not start once the time is up.
  const clock = executor.recall && setInterval(() => tracker.isOutOfTime && executor.recall!(), 100);
  try {
    while (true) {
      const pair: Pair | undefined = again.shift() ?? pairs.next().value;
      if (!pair) {
        if (open === 0 || halt.signal.aborted || await shouldStop?.()) break;
        if (open > 0 && !again.length) await anyEnds();
        continue;
      }
      await executor.vacancy();
      if (rate) await sleep(Math.max(0, due - performance.now()), 0, { signal: halt.signal }).catch(() => {});
      while ((obstacle = tracker.obstacle(pair)) && open > 0) await anyEnds();
      if (shouldStop && await shouldStop()) return undefined;
      if (obstacle || halt.signal.aborted) break;
      if (rate) due = performance.now() + 60_000 / rate;
      open++;
      tracker.spendOn(pair, async (account) => {
        const left = await executor.run(pair, account);
        if (left) again.push(left);
      }).catch((error) => halt.abort(error)).then(() => {
        open--;
        onEnd();
      });
    }
    return obstacle;
  } finally {
    clearInterval(clock);
    executor.recall?.();
    while (open > 0) await anyEnds();
  }
}
