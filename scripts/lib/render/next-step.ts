// How large an effect may be, and what to do next. If a comparison is inconclusive, that is the cheapest design that would decide.
import { leakFinding } from '../analyze/audit.ts';
import { feedsBaseline, findingOn, unscoredRows } from '../analyze/gate.ts';
import { FEWEST_FOR_AMOUNTS, fewestCases } from '../analyze/stats/fewest.ts';
import { withEffect } from '../analyze/stats/population.ts';
import { powerOf } from '../analyze/stats/power.ts';
import {
  amountPower,
  casesFor,
  type PowerCurve,
  repeatsFor,
  scorePowerOnThese,
} from '../analyze/stats/repeats-power.ts';
import { isAmount } from '../records/decision.ts';
import type { AmountMeasure, GraderMeasure, OverallComparison, Report } from '../records/report.ts';
import { count, grouped, percent, some } from '../words.ts';
import { type Fact, isWithinMargin, nounOf, theseCases, times } from './finding.ts';
import { dollars } from './phrases.ts';

const POWER = 0.8;
/** Where both arms pass or fail this share of the rows, the cases leave no room for a difference. */
const NO_ROOM = 0.9;

/** The cheaper arm is suggested only if taking it cannot lose more than this. */
const SMALL_STAKE = 0.1;

const inPoints = (share: number): string => count(Number((share * 100).toFixed(1)), 'point');

/** The comparison's primary measure, and the interval in the scope that decides. */
interface Subject {
  test: OverallComparison;
  report: Report;
  interval: [number, number];
  amount?: AmountMeasure;
  score?: Pick<GraderMeasure, 'means' | 'difference' | 'gaps'>;
}

function ruledOut({ interval: [low, high], amount }: Subject): string {
  if (amount) {
    return low < 1e-5 ? 'Nothing yet.' : `A typical case under ${times(low)} or over ${times(high)} the baseline's.`;
  }
  const sides = [
    low > -1 && (low < 0 ? `a loss of over ${inPoints(-low)}` : 'any loss'),
    high < 1 && (high > 0 ? `a gain of over ${inPoints(high)}` : 'any gain'),
  ].filter(Boolean).join(', and ');
  return sides ? `${sides[0].toUpperCase()}${sides.slice(1)}.` : 'Nothing yet.';
}

const hasManyGaps = ({ test, report, amount, score }: Subject): boolean =>
  Boolean(test.overturned) || (amount ?? score)!.gaps! > 0.1 * test.cases * report.design.repeats;

function lackOfRoom({ score }: Subject): 'easy' | 'hard' | undefined {
  if (score?.means.every((mean) => mean! >= NO_ROOM)) return 'easy';
  return score?.means.every((mean) => mean! <= 1 - NO_ROOM + 1e-9) ? 'hard' : undefined;
}

function cause(subject: Subject): string {
  const { test, report, amount, score } = subject, { cases, gained, lost, decision, variation } = test;
  if (hasManyGaps(subject)) {
    return `Too many rows have no ${
      amount ? nounOf(decision.measure) : 'score'
    }, and each must be allowed to go either way.`;
  }
  if (amount && (amount.ratio! - 1) * (amount.totalRatio! - 1) < 0) {
    return 'The typical case and the total point opposite ways.';
  }
  const lack = lackOfRoom(subject);
  if (lack) {
    return `The cases are too ${lack}: the arms score ${score!.means.map((mean) => percent(mean!)).join(' and ')}.`;
  }
  if (decision.scope === 'these') {
    return amount || variation?.noise
      ? 'Noise: the repeats of a case vary too much for so few of them.'
      : `The repeats agree, but too few rows differ to rule out chance: ${gained + lost} of ${
        count(cases, 'case')
      } moved.`;
  }
  const fewest = amount ? FEWEST_FOR_AMOUNTS : fewestCases(report.comparisons.length, Boolean(report.facts?.stopEarly));
  if (cases < 2 * fewest) {
    return `Too few cases: there ${cases === 1 ? 'is' : 'are'} ${cases}, and at least ${fewest} must move.`;
  }
  if (decision.measure === 'correct' && gained + lost < fewest) {
    return `The arms seldom differ: ${gained + lost} of ${count(cases, 'case')} moved, and a verdict needs ${fewest}.`;
  }
  return report.design.repeats > 1 && variation && variation.noise >= 0.5
    ? "Noise: a case's repeats differ from each other by more than the arms do."
    : 'Noise: the cases move both ways, by more than their average does.';
}

/** It plans for the difference that was seen. Where that is near zero, it takes a third of what is still possible. */
function curvesOf(
  { test, report, interval, amount, score }: Subject,
): { effect: string; similar: PowerCurve; these: PowerCurve } | undefined {
  const comparisons = report.comparisons.length, { worthwhile } = report.design;
  if (amount?.spread) {
    const [seen, ...ends] = [amount.ratio!, ...interval].map((ratio) => Math.abs(Math.log(ratio)));
    const log = Math.max(seen, worthwhile ? Math.log1p(worthwhile) : Math.max(...ends) / 3);
    const [similar, these] = [false, true].map((onThese) => amountPower(log, amount.spread!, onThese, comparisons));
    return { effect: `a ratio of ${times(Math.exp(amount.ratio! < 1 ? -log : log))}`, similar, these };
  }
  if (!test.variation?.differences.length) return undefined;
  const size = Math.max(Math.abs(score!.difference!), worthwhile ?? Math.max(-interval[0], interval[1]) / 3);
  const pool = withEffect({ ...test.variation, differences: new Map(test.variation.differences) }, size);
  return {
    effect: `a difference of ${inPoints(size)}`,
    similar: (cases, repeats) => powerOf(pool, { repeats, comparisons }, cases),
    these: scorePowerOnThese(pool, comparisons),
  };
}

/** A design, with the calls and the cost that it would take at this run's rates. */
function priced(cases: number, repeats: number, { arms, usage, judging, rows: { observed } }: Report): string {
  const rows = cases * repeats * arms.length, isPriced = usage.costUsd !== null;
  const calls = usage.calls ? Math.round(rows * usage.calls / observed) : rows;
  const cost = isPriced ? `, about ${dollars(rows * (usage.costUsd! + (judging?.costUsd ?? 0)) / observed)}` : '';
  return `${count(repeats, 'repeat')} (${count(calls, 'call')}${cost})`;
}

function design(subject: Subject): string | undefined {
  const { test, report } = subject, curves = curvesOf(subject), { repeats: present } = report.design;
  if (!curves) return undefined;
  const repeats = Math.max(repeatsFor(curves.these, test.cases, POWER) ?? Infinity, present + 1);
  const onThese = repeats < Infinity && `${theseCases(test)} at ${priced(test.cases, repeats, report)}`;
  const lead = `To find ${curves.effect} four times in five, run`;
  if (test.decision.scope === 'these') return onThese ? `${lead} ${onThese}.` : undefined;

  // A new case does all that a repeat does, so one repeat is always the cheapest.
  const cases = Math.max(casesFor(curves.similar, 1, POWER) ?? Infinity, test.cases + 1);
  if (cases === Infinity) return undefined;
  const isAnswered = (subject.amount ?? test.measures?.[test.decision.measure] ?? test).onTheseCases?.verdict;
  const isWorthIt = onThese && isAnswered !== 'better' && isAnswered !== 'worse' && !lackOfRoom(subject);
  const narrower = isWorthIt && test.cases * repeats < 0.6 * cases ? ` With \`scope: these\`, run ${onThese}.` : '';
  return `${lead} ${grouped(cases)} cases at ${priced(cases, 1, report)}.${narrower}`;
}

function remedy(subject: Subject): string {
  const { test, report, amount, interval } = subject,
    lack = lackOfRoom(subject),
    cost = findingOn(test, 'cost')?.verdict;
  if (hasManyGaps(subject) && !report.valid) {
    return 'Mend what failed, and run it again: only those rows are asked for.';
  }
  if (report.stopped === 'futile') {
    return 'Drop the change, or try a larger one: a worthwhile difference had become unlikely.';
  }
  const cheaper = cost === 'better' ? test.arm : cost === 'worse' && test.baseline;
  const atStake = cheaper === test.arm ? -interval[0] : interval[1];
  return [
    !amount && cheaper && atStake <= SMALL_STAKE &&
    `If what is left does not matter, take ${cheaper}, which costs less.`,
    lack && `Use ${lack === 'easy' ? 'harder' : 'easier'} cases.`,
    design(subject) ??
      (test.worstCase
        ? 'No design of a practical size would decide.'
        : 'Run more cases; `armslength power` says how many.'),
  ].filter(Boolean).join(' ');
}

function howLarge({ test, report, interval, amount, score }: Subject): string {
  const { arm, baseline, decision: { measure, verdict } } = test, [low, high] = interval;
  const seen = amount
    ? `On a typical case, ${arm} takes ${times(amount.ratio!)} the ${nounOf(measure)} of ${baseline}`
    : `${arm} scores ${percent(score!.means[1]!)} against ${percent(score!.means[0]!)}`;
  const isLevel = amount ? amount.ratio === 1 : !score!.difference;
  if (verdict === 'inconclusive' && !isWithinMargin(test)) {
    return isLevel || test.overturned || !report.valid
      ? `${seen}.`
      : `${seen}, which is too little evidence to rely on.`;
  }
  if (amount) return `${seen}. The true figure is likely between ${times(low)} and ${times(high)}.`;
  const [near, far] = [low, high].map(Math.abs).sort((a, b) => a - b);
  const span = low < 0 && high > 0
    ? `between a loss of ${inPoints(-low)} and a gain of ${inPoints(high)}`
    : `a ${high > 0 ? 'gain' : 'loss'} of ${Number((near * 100).toFixed(1))} to ${inPoints(far)}`;
  return `${seen}. The true effect is likely ${span}.`;
}

/** What to do about a comparison that has its answer. */
function action({ test, report, amount }: Subject): string {
  const { arm, baseline, decision: { verdict, scope } } = test, cost = findingOn(test, 'cost')?.verdict;
  if (report.arms.some(leakFinding)) {
    return 'Keep the hidden files from the agent, and run it again before you act on this.';
  }
  if (report.exploratory) return 'Confirm it with a new run, since this grading was chosen afterwards.';
  if (verdict === 'worse' && !isWithinMargin(test)) {
    return `Keep ${baseline}.${amount ? '' : ' The cases that were lost show why.'}`;
  }
  if (verdict !== 'better') {
    return cost === 'better' || cost === 'worse'
      ? `Take ${cost === 'better' ? arm : baseline}, which costs less.`
      : 'Take whichever is simpler or cheaper.';
  }
  const { verdict: correctness, interval: [low] } = findingOn(test, 'correct')!;
  if (amount && correctness === 'worse') return `Weigh the saving against correctness, in which ${arm} is worse.`;
  if (amount && low < 0 && !test.worstCase?.withinMargin) {
    const next = report.design.margin
      ? ' That is past the margin; `armslength power --margin` says how many cases it takes.'
      : '';
    return `Take ${arm} if you can risk up to ${inPoints(-low)} of correctness.${next}`;
  }
  const isDearer = cost === 'worse' && (test.measures!.cost as AmountMeasure).totalRatio! > 1.05;
  return `Take ${arm}${isDearer && !amount ? ', if the gain is worth its higher cost' : ''}.` +
    (scope === 'these' ? ' To know that it carries over to other cases, add more.' : '');
}

/** What to conclude and to do, in words that need no statistics. */
export function nextStepFacts(test: OverallComparison, report: Report): Fact[] {
  const { measure, verdict } = test.decision, found = test.measures?.[measure];
  if (report.smoke || feedsBaseline(test, report)) return [];
  const rateOf = (name: string): number | null => report.arms.find((arm) => arm.name === name)!.rate;
  const subject: Subject = {
    test,
    report,
    interval: findingOn(test, measure)!.interval,
    ...found && 'ratio' in found ? { amount: found } : {
      score: found ??
        { means: [rateOf(test.baseline), rateOf(test.arm)], difference: test.difference, gaps: unscoredRows(report) },
    },
  };
  if ((subject.amount?.ratio ?? subject.score?.difference ?? null) === null) {
    const failed = report.arms.filter(({ scored, outcomes }) => !scored && outcomes.error).map(({ name }) => name);
    if (failed.length) {
      const first = report.facts?.reasons.error;
      return [['Why', `No row of ${some(failed)} gave an answer.${first ? ` The first error: ${first}` : ''}`], [
        'Next',
        'Mend that, and run it again.',
      ]];
    }
    const next = isAmount(measure)
      ? 'Give `prices`, or use a generator that reports it.'
      : 'Mend the failures, and run it again.';
    return [['Why', `No case has its ${nounOf(measure)} in both arms.`], ['Next', next]];
  }
  const size: Fact = ['How large', howLarge(subject)];
  if (verdict !== 'inconclusive' || isWithinMargin(test)) return [size, ['Next', action(subject)]];
  return [size, ['Ruled out', ruledOut(subject)], ['Why', cause(subject)], ['Next', remedy(subject)]];
}
