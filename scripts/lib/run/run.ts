import { existsSync, rmSync } from 'node:fs';
import { badInput, EXIT, incomplete, messageOf } from '../errors.ts';
import { isServed } from '../generators/generator.ts';
import { withRunLock } from '../host/lock.ts';
import type { RunFolder } from '../records/folder.ts';
import { LogReader } from '../records/log-reader.ts';
import { tryJson } from '../records/parse.ts';
import type { Frozen } from '../records/plan.ts';
import { hasFailed, type Row } from '../records/rows.ts';
import type { Budget } from '../records/settings.ts';
import type { Spend } from '../records/spend.ts';
import { clip, count, grouped } from '../words.ts';
import { BudgetTracker } from './budget-tracker.ts';
import { dispatch } from './dispatch.ts';
import { watchLoads } from './load-watch.ts';
import { type Executor, LocalExecutor } from './local-executor.ts';
import { hostOf, noteNewerGenerators, refuseDrift, refuseWiderDrift, type Replan, settleBudget } from './preflight.ts';
import { RowLog } from './row-log.ts';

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
  /** Set by a caller that goes on to check the rows against their grades. A finished run's rows are then not read. */
  gradesNext?: boolean;
  say?: (text: string) => void;
  progress?: (done: number, total: number) => void;
}

/** Sees each row as it ends. The runner hears from it only whether to stop. */
export interface StoppingRule {
  see(row: Row): void;
  shouldStop(): Promise<boolean>;
}

/** What the run stage needs from the other stages. All but the first are called while the run is locked. */
export interface OtherStages {
  replan: Replan;
  /** Gives nothing for a study that does not stop early. */
  openStoppingRule(): Promise<StoppingRule | undefined>;
  /** Prepares the workspaces, and refuses a study whose answers could not be graded. Gives the graders' running spend. */
  beforeCalls(): Promise<Spend>;
  close(): Promise<void>;
}

export const DEFAULT_JOBS = 8;

/** Why rows are still lacking, and what to do about it. */
function shortfall(
  rowLog: RowLog,
  folder: RunFolder,
  cause?: string,
  remedy = 'Run the same command again to go on.',
): string {
  const { failures, done, trialIndex: { size } } = rowLog;
  const [error] = failures.values();
  const errors = failures.size
    ? ` ${count(failures.size, 'row')} failed, the first with: ${clip(error, 600).replace(/\.?$/, '.')}`
    : '';
  return `${cause ? `Stopped: ${cause}. ` : ''}${grouped(done)} of ${
    count(size, 'row')
  } are done and saved in ${folder.dir}.${errors} ${remedy}`;
}

export const hasValidReport = (folder: RunFolder): boolean =>
  folder.has('grades.jsonl') && folder.has('report.json') && Object(tryJson(folder.readText('report.json'))).valid;

const isFinished = (folder: RunFolder): boolean =>
  hasValidReport(folder) && !existsSync(folder.local('queue')) && folder.has('rows.jsonl') &&
  LogReader.looksSealed(folder.path('rows.jsonl'));

async function generate(
  folder: RunFolder,
  frozen: Frozen,
  options: RunOptions,
  others: OtherStages,
  rule?: StoppingRule,
): Promise<string | undefined> {
  const { plan } = frozen, { jobs = DEFAULT_JOBS, say = () => {}, progress, signal, queue, rate } = options;
  const host = hostOf(folder, plan, say);
  const edited = await refuseDrift(host, plan, others.replan);
  const afterLastTrial = await watchLoads(folder, host, plan);
  if (options.gradesNext && isFinished(folder)) return undefined;
  const halt = new AbortController();
  const interrupt = (): void => halt.abort(incomplete('interrupted'));
  if (signal?.aborted) interrupt();
  signal?.addEventListener('abort', interrupt);

  const rowLog: RowLog = await RowLog.open(folder, frozen, say, (record, stored) => {
    if (record.type !== 'row' || (stored && hasFailed(record))) return;
    rule?.see(record);
    if (!stored) progress?.(rowLog.done + rowLog.failures.size, rowLog.trialIndex.size);
  });
  let executor: Executor | undefined, usedUp: keyof Budget | undefined;
  const isOver = async (): Promise<boolean> =>
    rowLog.done === rowLog.trialIndex.size || Boolean(await rule?.shouldStop());
  try {
    // What workers did for a coordinator that was killed comes first, even if no more is needed.
    const wasQueued = existsSync(folder.local('queue'));
    if (queue !== undefined && !plan.imported && (wasQueued || !await isOver())) {
      const { Coordinator } = await import('./queue/coordinator.ts');
      executor = await Coordinator.open(queue, { folder, frozen, rowLog, halt, rate, say });
    } else if (wasQueued) {
      const text = 'An interrupted run was continued without its queue, so what its workers last spent is unknown.';
      rowLog.note('limit', text);
      say(text);
      rmSync(folder.local('queue'));
    }
    if (await isOver()) {
      // A judge may still be waiting for a higher budget.
      if (!hasValidReport(folder)) settleBudget(rowLog, edited, options.budget);
      return undefined;
    }
    if (plan.imported) return shortfall(rowLog, folder, undefined, 'Imported results cannot be completed here.');
    executor ??= await LocalExecutor.open(host, jobs, halt, rowLog.done > 0);
    const grading = await others.beforeCalls();
    noteNewerGenerators(rowLog);
    const budget = settleBudget(rowLog, edited, options.budget), tracker = new BudgetTracker(rowLog, budget, grading);
    // A queue keeps the rate itself, as workers take pairs from it.
    const pace = queue ? undefined : rate;
    usedUp = await dispatch({ rowLog, tracker, executor, halt, rate: pace, shouldStop: rule?.shouldStop });
    tracker.noteTime();
  } finally {
    await executor?.close();
    try {
      if (executor) await afterLastTrial(rowLog);
    } finally {
      await rowLog.seal();
    }
  }

  const { aborted, reason } = halt.signal;
  if (aborted && reason.exitCode !== EXIT.incomplete) throw reason;
  refuseWiderDrift(host);
  if (await isOver()) return undefined;
  if (aborted || !usedUp) return shortfall(rowLog, folder, aborted ? messageOf(reason) : undefined);
  const remedy = `To go on, raise it in the study or with --budget ${usedUp}=N.`;
  return shortfall(rowLog, folder, `the budget of ${usedUp} is used up`, remedy);
}

/** Asks for every row that the folder lacks, and seals rows.jsonl. If some are still lacking, says why. */
export function runPlan(
  folder: RunFolder,
  frozen: Frozen,
  options: RunOptions,
  others: OtherStages,
): Promise<string | undefined> {
  const { plan } = frozen;
  if (!plan.imported && isServed(plan.arms[0]) && !folder.has('rows.jsonl')) {
    throw badInput(
      `this study's generator is external; let your agent answer through \`armslength serve ${folder.dir}\``,
    );
  }
  return withRunLock(folder, async () => {
    try {
      return await generate(folder, frozen, options, others, await others.openStoppingRule());
    } finally {
      await others.close();
    }
  });
}
