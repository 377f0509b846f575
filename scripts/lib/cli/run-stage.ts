// The run stage, joined to what it needs from the others.
import { checkGradingMethods, factsOf } from '../graders/grader.ts';
import type { RunFolder } from '../records/folder.ts';
import type { Frozen } from '../records/plan.ts';
import { ANALYSIS_METHOD } from '../records/report.ts';
import { checkMethod } from '../records/versions.ts';
import { type RunOptions, runPlan, type StoppingRule } from '../run/run.ts';
import { replan } from './replan.ts';

async function checkGraders(folder: RunFolder, { plan }: Frozen): Promise<void> {
  const { gradingHost } = await import('../grade/grading-host.ts');
  const host = () => gradingHost(plan, folder.blobs, folder.studyDir());
  for (const facts of factsOf(plan.graders)) {
    const grader = facts.open({ host });
    try {
      await grader.preflight?.(plan);
    } finally {
      await grader.close?.();
    }
  }
}

async function openStoppingRule(folder: RunFolder, frozen: Frozen): Promise<StoppingRule | undefined> {
  if (!frozen.plan.stopEarly) return undefined;
  return (await import('./early-stopping.ts')).EarlyStopping.open(folder, frozen);
}

/** Asks for every row that the folder lacks. If some are still lacking, says why. */
export function runStage(folder: RunFolder, frozen: Frozen, options: RunOptions = {}): Promise<string | undefined> {
  const { plan } = frozen, path = folder.path('plan.json');
  checkGradingMethods(plan.methods.graders, plan, path);
  checkMethod(plan.methods.analysis, ANALYSIS_METHOD, path);
  return runPlan(folder, frozen, options, {
    replan,
    openStoppingRule: () => openStoppingRule(folder, frozen),
    checkGraders: () => checkGraders(folder, frozen),
  });
}
