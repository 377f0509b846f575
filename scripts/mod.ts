// The library entry: the stages as functions of a run folder. A failure that the user can fix is a UserError.
import { RunFolder } from './lib/records/folder.ts';
import { parseReport, type Report, reportText } from './lib/records/report.ts';
import { analyzeGrades } from './lib/analyze/analyze.ts';
import { gradeRun } from './lib/grade/grade.ts';
import { planStudy, savePlan } from './lib/plan/save-plan.ts';
import { type RunOptions, runPlan } from './lib/run/run.ts';
import { type Verified, type VerifyOptions, verifyRun } from './lib/verify.ts';
import type { PlanOptions } from './lib/plan/make-plan.ts';

export { EXIT, UserError } from './lib/errors.ts';
export { renderText } from './lib/render/text.ts';
export type { AdapterReply } from './lib/generators/command.ts';
export type { Answered, Generator, Message, OpenGenerator, Request } from './lib/generators/types.ts';
export type { Grader, OpenGrader, Verdict } from './lib/graders/types.ts';
export type { Grade, Outcome } from './lib/records/grades.ts';
export type { Case, Plan } from './lib/records/plan.ts';
export type { Feedback, Row } from './lib/records/rows.ts';
export type { GeneratorSpec, GraderSpec } from './lib/records/settings.ts';
export type { PlanOptions, Report, RunOptions, Verified, VerifyOptions };

/** Freezes a study. Gives the run folder, which the other stages take, and the plan's hash. */
export async function plan(
  study: string,
  options: PlanOptions & { out?: string } = {},
): Promise<{ dir: string; hash: string }> {
  const [{ dir }, { hash }] = await savePlan(await planStudy(study, options), options.out, options.say);
  return { dir, hash };
}

/** Asks for every row that is lacking. If some still are, `shortfall` says why. */
export async function run(dir: string, options?: RunOptions): Promise<{ shortfall?: string }> {
  const folder = new RunFolder(dir);
  return { shortfall: await runPlan(folder, folder.readPlan(), options) };
}

/** Writes the grades. Gives their hash, and how many rows have no score. */
export async function grade(dir: string, options?: { jobs?: number }): Promise<{ hash: string; unscored: number }> {
  const folder = new RunFolder(dir);
  return await gradeRun(folder, folder.readPlan(), options);
}

/** Writes the report, and gives it as it was saved. */
export async function analyze(dir: string): Promise<Report> {
  const folder = new RunFolder(dir);
  const text = reportText(await analyzeGrades(await folder.readGrades(folder.readPlan())));
  folder.saveReport(text);
  return parseReport(text, folder.path('report.json'));
}

/** Rejects, naming the file and row, unless the folder is intact and its results recompute. */
export async function verify(dir: string, options?: VerifyOptions): Promise<Verified> {
  return await verifyRun(new RunFolder(dir), options);
}
