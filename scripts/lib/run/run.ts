import { existsSync, rmSync } from 'node:fs';
import { badInput, EXIT, incomplete, messageOf } from '../errors.ts';
import type { RunFolder } from '../records/folder.ts';
import type { Frozen } from '../records/plan.ts';
import { hasFailed } from '../records/rows.ts';
import type { Budget } from '../records/settings.ts';
import { dispatch } from './dispatch.ts';
import { type Executor, Lab } from './local-executor.ts';
import { Ledger } from './row-log.ts';
import type { Monitor } from '../cli/early-stopping.ts';
import { Purse } from './budget-tracker.ts';
import { Site } from '../host/host.ts';
import { clip, count, grouped } from '../words.ts';
import { refuseDrift, refuseWiderDrift, settleBudget } from './preflight.ts';

export interface RunOptions {
  /** Trials at once. */
  jobs?: number;
  /** The address of a queue whose workers carry out the trials. */
  queue?: string;
  /** The most pairs that start in a minute. */
  rate?: number;
  /** Replaces these parts of the plan's budget. */
  budget?: Budget;
  /** Stops the run cleanly: calls in flight are finished and recorded. */
  signal?: AbortSignal;
  say?: (text: string) => void;
  progress?: (done: number, total: number) => void;
}

export const DEFAULT_JOBS = 8;

/** Why rows are still lacking, and what to do about it. */
function shortfall(
  ledger: Ledger,
  folder: RunFolder,
  cause?: string,
  remedy = 'Run the same command again to go on; a change to the study starts a new run instead.',
): string {
  const { failures, done, roster: { size } } = ledger;
  const [error] = failures.values();
  const errors = failures.size
    ? ` ${count(failures.size, 'row')} failed, the first with: ${clip(error, 600).replace(/\.?$/, '.')}`
    : '';
  return `${cause ? `Stopped: ${cause}. ` : ''}${grouped(done)} of ${
    count(size, 'row')
  } are done and saved in ${folder.dir}.${errors} ${remedy}`;
}

async function generate(
  folder: RunFolder,
  frozen: Frozen,
  options: RunOptions,
  monitor?: Monitor,
): Promise<string | undefined> {
  const { plan } = frozen, { jobs = DEFAULT_JOBS, say = () => {}, progress, signal, queue, rate } = options;
  const site = new Site(plan, folder.blobs, folder.studyDir());
  const edited = await refuseDrift(site, plan);
  const halt = new AbortController();
  const interrupt = (): void => halt.abort(incomplete('interrupted'));
  signal?.aborted ? interrupt() : signal?.addEventListener('abort', interrupt);

  const ledger: Ledger = await Ledger.open(folder, frozen, say, (record, stored) => {
    if (record.type !== 'row' || (stored && hasFailed(record))) return;
    monitor?.see(record);
    if (!stored) progress?.(ledger.done + ledger.failures.size, ledger.roster.size);
  });
  let executor: Executor | undefined, spentOut: keyof Budget | undefined;
  const isOver = async (): Promise<boolean> => ledger.done === ledger.roster.size || !!await monitor?.shouldStop();
  try {
    // What workers did for a coordinator that was killed comes first, even if no more is needed.
    const wasQueued = existsSync(folder.local('queue'));
    if (queue !== undefined && !plan.imported && (wasQueued || !await isOver())) {
      const { Coordinator } = await import('./queue/coordinator.ts');
      executor = await Coordinator.open(queue, { folder, frozen, ledger, halt, rate, say });
    } else if (wasQueued) {
      const text = 'An interrupted run was continued without its queue, so what its workers last spent is unknown.';
      ledger.note('limit', text);
      say(text);
      rmSync(folder.local('queue'));
    }
    if (await isOver()) return undefined;
    if (plan.imported) return shortfall(ledger, folder, undefined, 'Imported results cannot be completed here.');
    executor ??= await Lab.open(site, jobs, halt);
    const budget = settleBudget(ledger, edited, options.budget), purse = new Purse(ledger, budget);
    // A queue keeps the rate itself, as workers take pairs from it.
    const pace = queue ? undefined : rate;
    spentOut = await dispatch({ ledger, purse, executor, halt, rate: pace, shouldStop: monitor?.shouldStop });
    purse.noteTime();
  } finally {
    await executor?.close();
    await ledger.seal();
  }

  const { aborted, reason } = halt.signal;
  if (aborted && reason.exitCode !== EXIT.incomplete) throw reason;
  await refuseWiderDrift(site);
  if (await isOver()) return undefined;
  if (aborted || !spentOut) return shortfall(ledger, folder, aborted ? messageOf(reason) : undefined);
  const remedy = `To go on, raise it in the study or with --budget ${spentOut}=N.`;
  return shortfall(ledger, folder, `the budget of ${spentOut} is used up`, remedy);
}

/** Asks for every row that the folder lacks, and seals rows.jsonl. If some are still lacking, says why. */
export function runPlan(folder: RunFolder, frozen: Frozen, options: RunOptions = {}): Promise<string | undefined> {
  const { plan } = frozen;
  if (!plan.imported && plan.arms[0].generator.type === 'external' && !folder.has('rows.jsonl')) {
    throw badInput(
      `this study's generator is external; let your agent answer through \`armslength serve ${folder.dir}\``,
    );
  }
  return folder.locked(async () => {
    if (!plan.stopEarly) return generate(folder, frozen, options);
    const [{ Marker }, { Monitor }] = [
      await import('../grade/row-grader.ts'),
      await import('../cli/early-stopping.ts'),
    ];
    const marker = await Marker.open(folder, frozen);
    const monitor = new Monitor(plan, marker);
    try {
      return await generate(folder, frozen, options, monitor);
    } finally {
      await monitor.shouldStop().catch(() => {});
      await marker.close();
    }
  });
}
