// What `plan` says of a study: its size, and anything that would waste the calls.
import { join } from 'node:path';
import { fewestCases } from '../analyze/stats/fewest.ts';
import { badInput } from '../errors.ts';
import { canonical } from '../records/canonical.ts';
import { type Plan, supports } from '../records/plan.ts';
import { Roster } from '../records/trial-index.ts';
import type { Planned } from '../plan/make-plan.ts';
import { readRecorded } from '../generators/recorded-file.ts';
import { plannedCalls, sizeOf, trialsOf } from '../generators/calls.ts';
import { count } from '../words.ts';

/** Checks each file of recorded answers against the plan, and says what does not line up. */
function recordedNotes({ plan, pinner }: Planned): string[] {
  const fileOf = ({ generator }: Plan['arms'][0]): string[] => generator.type === 'recorded' ? [generator.file] : [];
  return [...new Set(plan.arms.flatMap(fileOf))].flatMap((file) => {
    const roster = new Roster(plan), seen = new Set<number>(), path = join(pinner.dir, file);
    const arms = plan.arms.filter((arm) => fileOf(arm)[0] === file);
    let lacking = arms.reduce((sum, arm) => sum + trialsOf(plan, arm), 0), stray = 0, firstStray = '';
    for (const saved of readRecorded(path)) {
      const trial = roster.find(saved);
      if (trial === undefined) {
        stray++;
        firstStray ||= saved.place;
        continue;
      }
      const arm = plan.arms[roster.armAt(trial)], round = arm.loop ? saved.round ?? 1 : 1;
      const slot = round * roster.size + trial;
      if (seen.has(slot)) throw badInput(`${saved.place}: this case, arm and repeat already has an answer; remove one`);
      seen.add(slot);
      if (round === 1 && arms.includes(arm) && supports(arm, plan.cases[roster.caseAt(trial)])) lacking--;
    }
    return [
      ...(lacking ? [`${path} has no answer for ${count(lacking, 'planned row')}, which will be missing.`] : []),
      ...(stray && !plan.smoke
        ? [`${count(stray, 'answer')} in ${path} match no planned row, the first at ${firstStray}.`]
        : []),
    ];
  });
}

function twinNotes({ arms }: Plan): string[] {
  const treatments = arms.map((arm) => arm.generator.type === 'recorded' ? arm.name : canonical({ ...arm, name: '' }));
  return arms.flatMap(({ name, tools }, at) => {
    const first = treatments.indexOf(treatments[at]),
      hint = Object.keys(tools).length ? ' Is the change committed?' : '';
    return first < at
      ? `The arms ${arms[first].name} and ${name} are identical, so they can differ only by chance.${hint}`
      : [];
  });
}

export function planNotes(planned: Planned): string[] {
  const { plan, hash } = planned, { arms, cases, repeats, budget } = plan, { least } = plannedCalls(plan);
  const paired = Math.min(
    ...arms.slice(1).map((arm) => cases.filter((kase) => supports(arm, kase) && supports(arms[0], kase)).length),
  );
  const fewest = fewestCases(arms.length - 1, plan.stopEarly);
  const isUnpriced = arms.some(({ generator, prices }) => !prices && ['openai', 'anthropic'].includes(generator.type));
  return [
    `Plan ${hash.slice(0, 12)}: ${count(cases.length, 'case')} x ${count(arms.length, 'arm')} x ${
      count(repeats, 'repeat')
    } = ` +
    `${sizeOf(plan)}.`,
    !plan.smoke && paired < fewest &&
    `This design is too small ever to give a verdict: it pairs ${
      count(paired, 'case')
    }, and at least ${fewest} must move. Repeats do not add cases.`,
    budget.calls! < least && `The budget of ${count(budget.calls!, 'call')} will stop the run before it is complete.`,
    budget.usd !== undefined && isUnpriced &&
    'The budget in dollars can hold only if the API reports costs; add `prices` to be sure.',
    ...twinNotes(plan),
    ...recordedNotes(planned),
  ].filter((line) => line !== false);
}
