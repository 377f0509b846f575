import type { Budget } from '../records/settings.ts';
import type { Executor } from './lab.ts';
import type { Ledger } from './ledger.ts';
import type { Purse } from './purse.ts';

export interface Dispatch {
  ledger: Ledger;
  purse: Purse;
  executor: Executor;
  halt: AbortController;
  /** All that the runner may learn of the results. */
  shouldStop?: () => Promise<boolean>;
}

/** Hands out pairs until none is left or the run must stop, then waits for those in flight. Gives the budget that ran out. */
export async function dispatch(
  { ledger, purse, executor, halt, shouldStop }: Dispatch,
): Promise<keyof Budget | undefined> {
  let open = 0, onEnd = (): void => {};
  const anyEnds = (): Promise<void> => new Promise((resolve) => onEnd = resolve);
  let obstacle: keyof Budget | undefined;
  try {
    for (const pair of ledger.pairs()) {
      await executor.vacancy();
      while ((obstacle = purse.obstacle(pair)) && open > 0) await anyEnds();
      if (shouldStop && await shouldStop()) return undefined;
      if (obstacle || halt.signal.aborted) break;
      open++;
      purse.spendOn(pair, (recorder) => executor.run(pair, recorder)).catch((error) => halt.abort(error)).then(() => {
        open--;
        onEnd();
      });
    }
    return obstacle;
  } finally {
    while (open > 0) await anyEnds();
  }
}
