// Grading needs only the graders. The generators' files and the tools under test may be changed or long gone by now.
import { keyVariablesOf } from '../generators/generator.ts';
import { factsOf } from '../graders/grader.ts';
import { DriftGuard } from '../host/drift.ts';
import { Host } from '../host/host.ts';
import { joinLoads } from '../identity/changed-loads.ts';
import { namedBy, only } from '../records/command-words.ts';
import type { RunFolder } from '../records/folder.ts';
import type { Plan } from '../records/plan.ts';
import { namesIn } from '../records/template.ts';
import type { GradingOptions } from './recording-grader.ts';

/** While `offline`, commands run in the run's own copy of the code. The study's folder then only shows the way to its repository. */
export function gradingHost(plan: Plan, folder: RunFolder, { offline, amendment, say }: GradingOptions): Host {
  const repoFrom = folder.studyDir(), studyDir = offline ? undefined : repoFrom;
  const { pins, arms, cases } = plan, graders = factsOf(plan.graders);
  const byGraders = namedBy([plan.graders, plan.repo?.setup]), byArms = namedBy(arms);
  const variables = graders.flatMap(({ templates }) => templates.flatMap(namesIn));
  const tools = arms.flatMap((arm) => Object.values(only(arm.tools, (tool) => variables.includes(`tools.${tool}`))));
  const guarded = {
    ...pins,
    code: only(pins.code, (name, hash) => byGraders.has(name) || !(byArms.has(name) || byArms.has(hash))),
    programs: only(pins.programs, (name) => byGraders.has(name) || tools.includes(name)),
  };
  // A file that only `pins` lists may be a grader's. If one has changed, the run's own copy of the code is used.
  const listed = only(guarded.code, (name) => !byGraders.has(name));
  const isAsPlanned = studyDir !== undefined && new DriftGuard(pins, studyDir).areUnchanged(listed);
  const host = new Host(plan, folder.blobs, {
    repoFrom,
    say,
    studyDir: isAsPlanned ? studyDir : undefined,
    keyVariables: [...keyVariablesOf(arms), ...graders.flatMap(({ keyVariables }) => keyVariables)],
    cases,
    guarded,
  });
  if (isAsPlanned && !amendment) host.drift.guardLoads(joinLoads(plan.loads?.graders));
  return host;
}
