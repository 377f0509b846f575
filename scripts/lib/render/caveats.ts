// The report's limits: sentences, derived from the run, on what it does not show.
import { UNSCORED } from '../records/grades.ts';
import type { Comparison, Report } from '../records/report.ts';
import { clip, count, points, some } from '../words.ts';
import { auditCaveats, auditFaults } from '../analyze/audit.ts';
import { fewestCases } from '../analyze/stats/fewest.ts';
import type { Tally } from '../analyze/tally.ts';

type Draft = Omit<Report, 'limits'>;
type Sentence = string | false | undefined | 0;

function standing(report: Draft, { plan, reasons }: Tally): Sentence[] {
  const unscored = UNSCORED.map((outcome) => {
    const arms = report.arms.filter(({ outcomes }) => outcomes[outcome]);
    const reason = reasons.has(outcome) ? ` The first: ${clip(reasons.get(outcome)!.replace(/\s+/g, ' '), 300)}` : '';
    const where = arms.map(({ name, outcomes }) => `${count(outcomes[outcome], 'row')} of ${name}`).join(' and ');
    return arms.length && `The run is not valid: the outcome is "${outcome}" for ${where}.${reason}`;
  });
  return [
    report.smoke && 'This is a smoke run. It shows whether the study runs, and is not a result.',
    ...unscored,
    ...auditFaults(report.arms),
    report.exploratory && `This grading ("${report.exploratory}") was decided after the answers were known.`,
    plan.imported &&
    `These results were imported from ${plan.imported}: no plan was frozen before them, and their scores were not checked.`,
  ];
}

function strength(test: Comparison, report: Draft, { plan }: Tally): Sentence[] {
  const { arm, gained, lost, cases, verdict, bounds, withNearMisses: lenient } = test;
  const about = report.comparisons.length > 1 ? `${arm}: ` : '';
  const moved = gained + lost, fewest = fewestCases(report.comparisons.length, plan.stopEarly);
  const [low, high] = test.interval.map(points);
  const sentences: Sentence[] = [
    moved < fewest &&
    `${moved ? `Only ${moved}` : 'None'} of ${count(cases, 'case')} moved; a verdict needs at least ${fewest} to move.`,
    verdict === 'inconclusive' &&
    `Inconclusive does not mean equal: the true difference may be anywhere from ${low} to ${high} points.`,
    test.testPassed !== test.intervalPassed && !test.overturned &&
    (test.testPassed
        ? 'The test passed but the interval includes zero'
        : 'The interval excludes zero but the test did not pass') + '; a verdict needs both.',
    bounds &&
    `Filling the unscored rows each way puts the difference between ${points(bounds[0])} and ${
      points(bounds[1])
    } points.`,
    test.overturned &&
    'The scored rows alone would give a finding, but it does not survive filling the others against it.',
    lenient && lenient.verdict !== verdict && `Had near misses counted, the verdict would be ${lenient.verdict}.`,
  ];
  return sentences.map((sentence) => sentence && about + sentence);
}

function provenance(report: Draft, { plan, arms }: Tally): Sentence[] {
  const kinds = new Set(plan.imported ? [] : plan.arms.map(({ generator }) => generator.type));
  const isRemote = kinds.has('openai') || kinds.has('anthropic') || kinds.has('agent') || kinds.has('command');
  return [
    ...arms.map(({ crashes }, at) =>
      crashes &&
      `In ${count(crashes, 'row')} of ${
        plan.arms[at].name
      }, a tool exited with a failure code and printed no JSON; it may have crashed.`
    ),
    plan.env.length &&
    `The plan does not pin the values of ${some(plan.env)}, so it cannot show that they stayed the same.`,
    kinds.has('recorded') &&
    'The answers were recorded earlier and replayed, so this plan does not show how or when they were made.',
    ...report.arms.map(({ name, models }) =>
      models.length > 1 && `The model changed during the run: ${name} was answered by ${some(models)}.`
    ),
    isRemote &&
    'Pinning a local runtime does not identify a remote model: a model id is only what its provider reported.',
  ];
}

function reach(report: Draft, { plan, conflicts }: Tally): Sentence[] {
  const { usage, stoppedAfter, strata, comparisons, arms } = report;
  const cutOff = arms.reduce((sum, { outcomes }) => sum + outcomes.cutoff + outcomes.timeout, 0);
  return [
    stoppedAfter &&
    `The study stopped after ${
      count(stoppedAfter, 'case')
    }. Its p and interval allow for that, but the difference itself tends to be overstated.`,
    comparisons.length > 1 && `p and the intervals are corrected for ${comparisons.length} comparisons.`,
    strata.length > 1 && 'Results by stratum are descriptive: they are not corrected for the number of strata.',
    report.capabilities.length &&
    `Cases that an arm cannot do (${
      some(report.capabilities.map(({ stratum }) => stratum))
    }) are left out of its comparison.`,
    cutOff &&
    `${count(cutOff, 'answer')} hit a token or time limit and scored 0; a higher limit could change the result.`,
    conflicts && `${count(conflicts, 'answer')} held conflicting matches; the plan's \`pick\` decided each.`,
    plan.budget.usd && usage.callsWithoutCost &&
    `The budget in dollars did not cover ${count(usage.callsWithoutCost, 'call')} of unknown cost.`,
    plan.budget.tokens && usage.callsWithoutTokens &&
    `The budget in tokens did not cover ${count(usage.callsWithoutTokens, 'call')} of unknown use.`,
    report.judging && "A model judged the answers; the interval does not include the judge's own mistakes.",
    'The result holds for cases like these; near-duplicate cases would make the interval too narrow.',
  ];
}

export function caveats(report: Draft, tally: Tally): string[] {
  return [
    ...standing(report, tally),
    ...report.comparisons.flatMap((test) => strength(test, report, tally)),
    ...new Set(tally.notes.filter(({ kind }) => kind === 'limit').map(({ text }) => text)),
    ...provenance(report, tally),
    ...auditCaveats(report.arms, tally.plan),
    ...reach(report, tally),
  ].filter((sentence) => typeof sentence === 'string' && sentence !== '') as string[];
}
