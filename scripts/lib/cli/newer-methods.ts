// A run keeps the result of the methods that its plan pins. This release's newer ones give a second result beside it.
import { saveReport, tallyGrades } from '../analyze/analyze.ts';
import { UserError } from '../errors.ts';
import { gradeRun } from '../grade/grade.ts';
import { factsOf, gradingMethods } from '../graders/grader.ts';
import { RunFolder } from '../records/folder.ts';
import type { Frozen, Plan } from '../records/plan.ts';
import { ANALYSIS_METHOD } from '../records/report.ts';
import { joinMethods } from '../records/versions.ts';
import { verdictSentence } from '../render/finding.ts';

/** This release's methods that are newer than the plan's. */
export function newerMethods(plan: Plan): string[] {
  const planned = [...plan.methods.graders, plan.methods.analysis];
  return [...gradingMethods(plan), ANALYSIS_METHOD].filter((method, at) => method !== planned[at]);
}

/** Makes the second result, unless that would run a program or a model again. Says what it found, or how to get it. */
export async function tryNewerMethods({ dir }: RunFolder, frozen: Frozen, jobs?: number): Promise<string | undefined> {
  const newer = joinMethods(newerMethods(frozen.plan));
  if (!newer) return undefined;
  const name = newer.replaceAll('/', '-'), folder = new RunFolder(dir, name);
  const lead = `This release has the newer method ${newer}. The registered result stands.`;
  if (factsOf(frozen.plan.graders).some(({ runsProgram, callsModel }) => runsProgram || callsModel)) {
    return `${lead} \`armslength grade ${dir} --exploratory ${name}\` grades again beside it, at the grader's cost.`;
  }
  try {
    await gradeRun(folder, frozen, { jobs, amendment: { name, aliases: [] } });
    const { report } = saveReport(folder, await tallyGrades(await folder.readGrades(frozen)));
    const found = report.comparisons.map((comparison) => `${verdictSentence(comparison, report)}.`).join(' ');
    return `${lead}\nBy the newer one: ${found} See \`armslength render ${dir} --exploratory ${name}\`.`;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return `${lead} The newer one gave no result: ${error.message}`;
  }
}
