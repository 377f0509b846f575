// A study set up for trying things out, in a scratch folder and with no generator.
import { openGrader } from '../graders/grader.ts';
import type { Grader } from '../graders/types.ts';
import { Blobs } from '../records/blobs.ts';
import type { Plan } from '../records/plan.ts';
import { makePlan, type Planned } from '../plan/make-plan.ts';
import type { ArmSpec } from '../plan/schema.ts';
import type { Study } from '../plan/study-file.ts';
import { Site } from '../host/host.ts';
import { scratchDir } from '../host/scratch.ts';

export interface Rehearsal {
  planned: Planned;
  plan: Plan;
  site: Site;
  /** Absent for a judge, whose calls cost money. */
  grader?: Grader;
}

/** The study with its arms replaced by one answer and its validator, so that it needs no prompt or generator. */
export function withoutArms(study: Study, like: Partial<ArmSpec> = {}): Study {
  const { spec } = study, { tools, engineScript } = like;
  const builtIn = spec.grader.type === 'dom' ? { type: spec.grader.language } : undefined;
  const feedback = like.feedback ?? spec.arms.find((arm) => arm.feedback)?.feedback ?? builtIn;
  const arms = [{ name: 'answer', tools, engineScript }, { name: 'validated', feedback, from: feedback && 'answer' }];
  const unused = { system: undefined, context: undefined, mcp: undefined, sources: false };
  return { ...study, spec: { ...spec, ...unused, prompt: '-', generator: { type: 'external' }, arms } };
}

export async function rehearse<T>(
  study: Study,
  say: (text: string) => void,
  work: (rehearsal: Rehearsal) => Promise<T>,
): Promise<T> {
  const planned = await makePlan(study, { say }), { plan, pinner } = planned, blobs = new Blobs(scratchDir());
  pinner.copyTo(blobs);
  const site = new Site(plan, blobs, study.dir);
  const grader = plan.grader.type === 'judge' ? undefined : await openGrader(plan.grader, { site: () => site });
  try {
    return await work({ planned, plan, site, grader });
  } finally {
    await grader?.close?.();
  }
}
