// What `run` settles before its first call: that nothing has drifted, and which budget holds.
import { join } from 'node:path';
import { tampered, UserError } from '../errors.ts';
import { canonical } from '../records/canonical.ts';
import type { Plan } from '../records/plan.ts';
import type { Budget } from '../records/settings.ts';
import type { Ledger } from './row-log.ts';
import { WORDING } from '../generators/prompt.ts';
import type { Site } from '../host/host.ts';
import { some } from '../words.ts';
import { changesBetween } from '../records/plan-changes.ts';

/** The checks that cost too much to make around every trial, and so come before the first and after the last. */
export async function refuseWiderDrift({ drift, design: { pins }, hasStudy, studyDir }: Site): Promise<void> {
  drift.checkCode();
  if (!hasStudy) return;
  drift.checkFiles(pins.fixtures);
  for (const [name, { workTree }] of Object.entries(pins.programs)) {
    if (
      !workTree ||
      workTree === await (await import('../host/work-tree.ts')).workTreeHash(drift.program(name), studyDir)
    ) continue;
    throw tampered(
      `a file in the repository of ${name} has changed since the plan was made; restore it, or plan a new run`,
    );
  }
}

/** Refuses drift. The study file alone may have changed, and only in its budget. Gives the budget that it now has. */
export async function refuseDrift(site: Site, plan: Plan): Promise<Budget | undefined> {
  const { drift } = site, { [plan.study ?? '']: studyHash, ...sources } = plan.pins.sources;
  if (plan.wording !== WORDING) {
    throw tampered('this release words its prompts differently; finish the run with the release that planned it');
  }
  await refuseWiderDrift(site);
  if (!site.hasStudy || !plan.study) return undefined;
  drift.checkFiles(sources);
  try {
    drift.checkFiles({ [plan.study]: studyHash });
    return plan.budget;
  } catch (changed) {
    const [{ makePlan }, { readStudy }] = [
      await import('../plan/make-plan.ts'),
      await import('../plan/study-file.ts'),
    ];
    const now = await Promise.resolve().then(() =>
      makePlan(readStudy(join(site.studyDir, plan.study!)), { smoke: plan.smoke })
    )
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

const describe = (budget: Budget): string =>
  Object.entries(budget).map(([kind, most]) => `${most} ${kind}`).join(', ') || 'no limit';

/** The budget in force. A change to it goes on record as a departure from the plan. */
export function settleBudget(ledger: Ledger, edited?: Budget, flags?: Budget): Budget {
  const planned = ledger.roster.plan.budget;
  const last = ledger.notes.findLast(({ data }) => data?.budget)?.data as
    | { budget: Budget; edited: Budget }
    | undefined;
  const before = last?.budget ?? planned, inFile = edited ?? last?.edited ?? planned;
  const budget = { ...(canonical(inFile) === canonical(last?.edited ?? planned) ? before : inFile), ...flags };
  if (canonical(budget) !== canonical(before)) {
    ledger.note(
      'departure',
      `The budget was changed from ${describe(before)} to ${describe(budget)}, after ${ledger.done} rows.`,
      { budget, edited: inFile },
    );
  }
  return budget;
}
