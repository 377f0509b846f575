// What `plan` says of a study: its size, and anything that would waste the calls.
import { join } from 'node:path';
import { fewestCases } from '../analyze/stats/fewest.ts';
import { badInput } from '../errors.ts';
import { plannedCalls, sizeOf, trialsOf } from '../generators/calls.ts';
import { generatorOf } from '../generators/generator.ts';
import { makePlan, type Planned, type PlanOptions } from '../plan/make-plan.ts';
import { readStudy } from '../plan/study-file.ts';
import { canonical } from '../records/canonical.ts';
import { type Arm, type Plan, supports } from '../records/plan.ts';
import { TrialIndex } from '../records/trial-index.ts';
import { count } from '../words.ts';

const recordingOf = ({ generator }: Arm) => generatorOf(generator).recording;

/** Checks a file of recorded answers against the plan, and says what does not line up. */
async function recordedNotes({ plan, pinner }: Planned, file: string): Promise<string[]> {
  const trialIndex = new TrialIndex(plan), seen = new Set<number>(), path = join(pinner.dir, file);
  const arms = plan.arms.filter((arm) => recordingOf(arm)?.file === file);
  let lacking = arms.reduce((sum, arm) => sum + trialsOf(plan, arm), 0), stray = 0, firstStray = '';
  for (const saved of await recordingOf(arms[0])!.read(path)) {
    const trial = trialIndex.find(saved);
    if (trial === undefined) {
      stray++;
      firstStray ||= saved.place;
      continue;
    }
    const arm = plan.arms[trialIndex.armAt(trial)], round = arm.loop ? saved.round ?? 1 : 1;
    const slot = round * trialIndex.size + trial;
    if (seen.has(slot)) throw badInput(`${saved.place}: this case, arm and repeat already has an answer; remove one`);
    seen.add(slot);
    if (round === 1 && arms.includes(arm) && supports(arm, plan.cases[trialIndex.caseAt(trial)])) lacking--;
  }
  return [
    ...(lacking ? [`${path} has no answer for ${count(lacking, 'planned row')}, which will be missing.`] : []),
    ...(stray && !plan.smoke
      ? [`${count(stray, 'answer')} in ${path} match no planned row, the first at ${firstStray}.`]
      : []),
  ];
}

function twinNotes({ arms }: Plan): string[] {
  const treatments = arms.map((arm) => recordingOf(arm) ? arm.name : canonical({ ...arm, name: '' }));
  return arms.flatMap(({ name, tools }, at) => {
    const first = treatments.indexOf(treatments[at]),
      hint = Object.keys(tools).length ? ' Is the change committed?' : '';
    return first < at
      ? `The arms ${arms[first].name} and ${name} are identical, so they can differ only by chance.${hint}`
      : [];
  });
}

export async function planNotes(planned: Planned): Promise<string[]> {
  const { plan, hash } = planned, { arms, cases, repeats, budget } = plan, { least } = plannedCalls(plan);
  const paired = Math.min(
    ...arms.slice(1).map((arm) => cases.filter((kase) => supports(arm, kase) && supports(arms[0], kase)).length),
  );
  const fewest = fewestCases(arms.length - 1, plan.stopEarly);
  const isUnpriced = arms.some(({ generator, prices }) => !prices && generatorOf(generator).needsPrices);
  const recorded: string[] = [];
  for (const file of new Set(arms.flatMap((arm) => recordingOf(arm)?.file ?? []))) {
    recorded.push(...await recordedNotes(planned, file));
  }
  const factors = [count(cases.length, 'case'), count(arms.length, 'arm'), count(repeats, 'repeat')];
  return [
    `Plan ${hash.slice(0, 12)}: ${factors.join(' x ')} = ${sizeOf(plan)}.`,
    !plan.smoke && paired < fewest &&
    `This design is too small ever to give a verdict: it pairs ${
      count(paired, 'case')
    }, and at least ${fewest} must move. Repeats do not add cases.`,
    budget.calls! < least && `The budget of ${count(budget.calls!, 'call')} will stop the run before it is complete.`,
    budget.usd !== undefined && isUnpriced &&
    'The budget in dollars can hold only if the API reports costs; add `prices` to be sure.',
    ...twinNotes(plan),
    ...recorded,
  ].filter((line) => line !== false);
}

/** Reads, checks and freezes a study, and says what it plans. Nothing is saved. */
export async function planStudy(target: string, options: PlanOptions): Promise<Planned> {
  const planned = await makePlan(readStudy(target), options);
  for (const line of await planNotes(planned)) options.say?.(line);
  return planned;
}
