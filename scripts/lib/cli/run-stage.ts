// The run stage, joined to what it needs from the others.
import { checkGradingMethods } from '../graders/grader.ts';
import { rememberRun } from '../identity/earlier-runs.ts';
import type { RunFolder } from '../records/folder.ts';
import type { Frozen } from '../records/plan.ts';
import { ANALYSIS_METHOD } from '../records/report.ts';
import { checkMethod } from '../records/versions.ts';
import { type RunOptions, runPlan } from '../run/run.ts';
import { otherStages } from './other-stages.ts';

/** Asks for every row that the folder lacks. If some are still lacking, says why. */
export function runStage(folder: RunFolder, frozen: Frozen, options: RunOptions = {}): Promise<string | undefined> {
  const { plan } = frozen, path = folder.path('plan.json');
  checkGradingMethods(plan.methods.graders, plan, path);
  checkMethod(plan.methods.analysis, ANALYSIS_METHOD, path);
  rememberRun(folder, plan);
  return runPlan(folder, frozen, options, otherStages(folder, frozen, options.say));
}
