// How far a run has got, from its rows alone. It takes no lock and grades nothing.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../host/pinner.ts';
import { readLines } from '../input/text.ts';
import { budgetInForce, ownSpend } from '../records/budget.ts';
import type { RunFolder } from '../records/folder.ts';
import type { Plan } from '../records/plan.ts';
import { hasFailed, type Note, type TrialId } from '../records/rows.ts';
import type { Budget } from '../records/settings.ts';
import { addSpend, type Spend } from '../records/spend.ts';
import { TrialIndex } from '../records/trial-index.ts';

const LISTED = 20;

export interface Progress {
  plan: Plan;
  budget: Budget;
  arms: { done: number; failed: number; spend: Spend }[];
  /** The latest of each, newest first. */
  failures: (TrialId & { text: string })[];
  answers: (TrialId & { text: string })[];
  failedCalls: number;
  isSealed: boolean;
  lastWritten?: number;
  secondsLeft?: number;
}

/** The runner's journal is made with its first call, and starts with the number of lines that the rows then had. */
function startOf(folder: RunFolder): { time: number; lines: number } | undefined {
  const path = join(folder.dir, '.local/rows.jsonl.calls'), stat = statOf(path);
  if (!stat?.birthtimeMs) return undefined;
  const [lines] = readLines(path);
  return { time: stat.birthtimeMs, lines: Number(lines) };
}

export async function readProgress(folder: RunFolder): Promise<Progress> {
  const frozen = folder.readPlan(),
    { plan } = frozen,
    index = new TrialIndex(plan),
    notes: Note[] = [],
    start = startOf(folder);
  const arms = plan.arms.map(() => ({ done: 0, failed: 0, spend: {} })), failed = new Set<number>();
  const progress: Progress = {
    plan,
    budget: plan.budget,
    arms,
    failures: [],
    answers: [],
    failedCalls: 0,
    isSealed: false,
  };
  if (!folder.has('rows.jsonl')) return progress;
  const rows = await folder.readRows(frozen);
  let recent = 0;
  await rows.each((record) => {
    if (record.type === 'note') return void notes.push(record);
    const trial = index.admit(record, rows.place), arm = arms[index.armAt(trial)];
    const list = (into: Progress['answers'], text: string): void => {
      if (into.unshift({ case: record.case, arm: record.arm, repeat: record.repeat, text }) > LISTED) into.pop();
    };
    addSpend(arm.spend, ownSpend(record));
    if (record.type === 'attempt') progress.failedCalls++;
    if (record.type === 'step') return;
    if (record.type === 'attempt' || hasFailed(record)) {
      const [latest] = progress.failures;
      if (latest?.text !== record.error || index.find(latest) !== trial) list(progress.failures, record.error ?? '');
      return void (record.type === 'row' && failed.add(trial));
    }
    failed.delete(trial);
    arm.done++;
    if (start && rows.chain.lines > start.lines) recent++;
    list(progress.answers, record.answer);
  });
  for (const trial of failed) arms[index.armAt(trial)].failed++;
  const left = index.size - failed.size - arms.reduce((sum, { done }) => sum + done, 0),
    lastWritten = statSync(rows.name).mtimeMs;
  const secondsLeft = start && recent ? left * (lastWritten - start.time) / recent / 1000 : undefined;
  return { ...progress, budget: budgetInForce(plan, notes), isSealed: Boolean(rows.hash), lastWritten, secondsLeft };
}
