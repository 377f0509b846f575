// What `run` settles before its first call: that nothing has drifted, and which budget holds.
import { join } from 'node:path';
import { tampered, UserError } from '../errors.ts';
import { generatorMethods, keyVariablesOf } from '../generators/generator.ts';
import { WORDING } from '../generators/prompt.ts';
import { Host } from '../host/host.ts';
import { canonical } from '../records/canonical.ts';
import type { RunFolder } from '../records/folder.ts';
import type { Plan } from '../records/plan.ts';
import { changesBetween } from '../records/plan-changes.ts';
import type { Budget } from '../records/settings.ts';
import { checkMethod } from '../records/versions.ts';
import { some } from '../words.ts';
import type { RowLog } from './row-log.ts';

/** Plans a study file as it is now. */
export type Replan = (path: string, options: { smoke?: boolean }) => Promise<{ plan: Plan }>;

export const hostOf = (folder: RunFolder, plan: Plan, say?: (text: string) => void): Host =>
  new Host(plan, folder.blobs, {
    say,
    studyDir: folder.studyDir(),
    keyVariables: keyVariablesOf(plan.arms),
    cases: plan.cases,
  });

/** The checks that cost too much to make around every trial, and so come before the first and after the last. */
export function refuseWiderDrift({ drift, design: { pins }, hasStudy }: Host): void {
  drift.checkCode();
  if (hasStudy) drift.checkFiles(pins.fixtures);
}

/** Refuses drift. The study file alone may have changed, and only in its budget. Gives the budget that it now has. */
export async function refuseDrift(host: Host, plan: Plan, replan: Replan): Promise<Budget | undefined> {
  const { drift } = host, { [plan.study ?? '']: studyHash, ...sources } = plan.pins.sources;
  if (plan.wording !== WORDING) {
    throw tampered('this release words its prompts differently; finish the run with the release that planned it');
  }
  generatorMethods(plan.arms).forEach((newest, at) => checkMethod(plan.methods.generators[at], newest, 'the plan'));
  refuseWiderDrift(host);
  if (!host.hasStudy || !plan.study) return undefined;
  drift.checkFiles(sources);
  try {
    drift.checkFiles({ [plan.study]: studyHash });
    return plan.budget;
  } catch (changed) {
    const now = await replan(join(host.studyDir, plan.study), { smoke: plan.smoke })
      .catch((error) => Promise.reject(error instanceof UserError ? changed : error));
    const changes = changesBetween(plan, now.plan);
    if (!changes.length) return now.plan.budget;
    throw tampered(
      `${plan.study} has changed since the plan was made, in ${
        some(changes)
      }; undo that to go on with this run, or plan a new run`,
    );
  }
}

/** A run that a later release goes on with may meet a newer generator. That goes on record, once. */
export function noteNewerGenerators(rowLog: RowLog): void {
  const { arms, methods } = rowLog.trialIndex.plan;
  for (const [at, method] of generatorMethods(arms).entries()) {
    const planned = methods.generators[at];
    if (method === planned || rowLog.notes.some(({ data }) => data?.method === method)) continue;
    const text = `The plan pins the generator ${planned}. After ${rowLog.done} rows, the run went on with ${method}.`;
    rowLog.note('departure', text, { method });
  }
}

const describe = (budget: Budget): string =>
  Object.entries(budget).map(([kind, most]) => `${most} ${kind}`).join(', ') || 'no limit';

/** The budget in force. A change to it goes on record as a departure from the plan. */
export function settleBudget(rowLog: RowLog, edited?: Budget, flags?: Budget): Budget {
  const planned = rowLog.trialIndex.plan.budget;
  const last = rowLog.notes.findLast(({ data }) => data?.budget)?.data as
    | { budget: Budget; edited: Budget }
    | undefined;
  const before = last?.budget ?? planned, inFile = edited ?? last?.edited ?? planned;
  const budget = { ...(canonical(inFile) === canonical(last?.edited ?? planned) ? before : inFile), ...flags };
  if (canonical(budget) !== canonical(before)) {
    rowLog.note(
      'departure',
      `The budget was changed from ${describe(before)} to ${describe(budget)}, after ${rowLog.done} rows.`,
      { budget, edited: inFile },
    );
  }
  return budget;
}
