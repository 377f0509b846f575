// What a comparison found, in plain words: the sentence that leads every view, and the measures behind it.
import { type Amount, AMOUNTS, isAmount } from '../records/decision.ts';
import type { AmountMeasure, Finding, GraderMeasure, OverallComparison, Report } from '../records/report.ts';
import { count, grouped, percent, points } from '../words.ts';
import { dollars, pValue, range } from './phrases.ts';
import { sideBySideFacts } from './statements.ts';

export type Fact = [label: string, text: string];

/** Each amount's noun, and what an arm does that has less of it and more. */
const AMOUNT_WORDS: Record<Amount, [noun: string, less: string, more: string]> = {
  cost: ['cost', 'costs less', 'costs more'],
  tokens: ['tokens', 'uses fewer tokens', 'uses more tokens'],
  seconds: ['time', 'takes less time', 'takes more time'],
  calls: ['model calls', 'makes fewer model calls', 'makes more model calls'],
  toolCalls: ['tool calls', 'makes fewer tool calls', 'makes more tool calls'],
};

export const nounOf = (measure: string): string =>
  isAmount(measure) ? AMOUNT_WORDS[measure][0] : measure === 'correct' ? 'correctness' : measure;

const capitalised = (text: string): string => text[0].toUpperCase() + text.slice(1);
const hundredths = (share: number): number => Number((share * 100).toPrecision(6));
export const times = (ratio: number): string =>
  `${grouped(Number(ratio.toPrecision(Math.abs(ratio - 1) < 0.005 ? 4 : 3)))}x`;
export const theseCases = ({ cases }: OverallComparison): string =>
  cases === 1 ? 'this case' : `these ${grouped(cases)} cases`;

export const isWithinMargin = ({ decision, worstCase, nonInferior }: OverallComparison): boolean =>
  decision.measure === 'correct' && Boolean(worstCase?.withinMargin ?? nonInferior);

/** Names are passed through `name`, so that a view can set them apart. */
export function verdictSentence(
  test: OverallComparison,
  { design }: Report,
  name = (text: string): string => text,
): string {
  const { measure, scope, verdict } = test.decision, [arm, baseline] = [name(test.arm), name(test.baseline)];
  const where = scope === 'these' ? `On ${theseCases(test)}, ` : '',
    on = measure === 'correct' ? '' : ` in ${nounOf(measure)}`;
  const isWithin = isWithinMargin(test);
  const margin = `${hundredths(design.margin!)} points`;
  if (verdict === 'same') {
    const size = `${hundredths(design.worthwhile!)}${isAmount(measure) ? '%' : ' points'}`;
    return `${where}${arm} is the same as ${baseline}${on}: any difference is under the ${size} that would matter`;
  }
  if (verdict === 'inconclusive') {
    if (isWithin) return `${where}${arm} is no worse than ${baseline}, within a margin of ${margin}`;
    return `Inconclusive: this run cannot tell ${arm} from ${baseline}${on}${where && `, even on ${theseCases(test)}`}`;
  }
  if (isAmount(measure)) {
    return `${where}${arm} ${AMOUNT_WORDS[measure][verdict === 'better' ? 1 : 2]} than ${baseline}`;
  }
  return `${where}${arm} is ${verdict} than ${baseline}${on}${
    verdict === 'worse' && isWithin ? `, but by less than ${margin}` : ''
  }`;
}

const scoreFinding = ({ verdict, interval, p }: Finding): string =>
  `${verdict} (${range(interval, points)} points, ${pValue(p)})`;

/** With repeats there are two questions, and each answer says which one it is for. */
function scopeFacts(test: OverallComparison): Fact[] {
  if (!test.onTheseCases) return [];
  const mark = (scope: string): string =>
    test.decision.measure === 'correct' && test.decision.scope === scope ? '; this decides' : '';
  return [
    [`On ${theseCases(test)} only`, scoreFinding(test.onTheseCases) + mark('these')],
    ['On new, similar cases', scoreFinding(test) + mark('similar')],
  ];
}

function amountText(
  measure: Amount,
  { ratio, totalRatio, means, interval, verdict, onTheseCases }: AmountMeasure,
): string {
  if (ratio === null) return 'unknown';
  const show = (mean: number | null): string =>
    measure === 'cost'
      ? dollars(mean!)
      : `${grouped(mean! < 1000 ? Number(mean!.toPrecision(3)) : Math.round(mean!))}${
        measure === 'seconds' ? ' s' : ''
      }`;
  const word = (found: string): string => ({ better: 'less', worse: 'more' })[found] ?? found;
  const verdicts = onTheseCases && onTheseCases.verdict !== verdict
    ? `${word(onTheseCases.verdict)} on these cases, ${word(verdict)} on similar ones`
    : word(verdict);
  const each = `${show(means[1])} a row against ${show(means[0])}`;
  // A ratio to nothing means little, and so does one that the data do not bound.
  if (totalRatio === null || interval[0] < 1e-5) return `${verdicts}: ${each}`;
  return `${verdicts}: ${times(ratio)} on a typical case (${range(interval, times)}), ${
    times(totalRatio)
  } in total; ${each}`;
}

function graderText(measure: GraderMeasure): string {
  const { means: [before, after], onTheseCases: these } = measure;
  if (before === null || after === null) return 'no case was scored in both arms';
  const findings = these
    ? `${scoreFinding(these)} on these cases, ${scoreFinding(measure)} on similar ones`
    : scoreFinding(measure);
  return `${findings}; ${percent(after)} against ${percent(before)}`;
}

/** One line for each grader and amount, the primary one first. An amount that is equal in every case has none. */
function measureFacts({ measures = {}, decision }: OverallComparison): Fact[] {
  const isPrimary = (name: string): boolean => name === decision.measure;
  const isEqual = (measure: GraderMeasure | AmountMeasure): boolean =>
    'ratio' in measure && measure.interval.every((end) => end === 1);
  const rank = (name: string): number => isPrimary(name) ? -2 : AMOUNTS.indexOf(name as Amount);
  return Object.entries(measures).filter(([name, measure]) => isPrimary(name) || !isEqual(measure))
    .sort(([a], [b]) => rank(a) - rank(b)).map(([name, measure]) => {
      const [label, text] = 'ratio' in measure
        ? [capitalised(nounOf(name)), amountText(name as Amount, measure)]
        : [name, graderText(measure)];
      const gaps = measure.gaps ? `; ${count(measure.gaps, 'row')} unknown` : '';
      return [`${label} (${isPrimary(name) ? 'decides' : 'secondary'})`, text + gaps];
    });
}

/** A second try may have passed by luck, so an arm that needed many is flattered. */
function retriedFacts({ arm, baseline }: OverallComparison, { arms, facts }: Report): Fact[] {
  const both = arms.filter(({ name, retried }) => retried && (name === arm || name === baseline));
  if (!both.length) return [];
  const counts = both.map(({ name, retried = 0 }) => `${count(retried, 'row')} of ${name}`).join(' and ');
  return [[
    'Retried',
    `${counts} failed at first, and only the last try is scored. The first failure: ${facts!.firstRetried}`,
  ]];
}

/** A skill that seldom fires cannot have done much, whatever it says. */
const skillFacts = ({ arm, baseline }: OverallComparison, { arms }: Report): Fact[] =>
  arms.filter(({ name }) => name === arm || name === baseline).flatMap(({ name, audit }) =>
    (audit?.used ?? []).filter(({ tool }) => tool.startsWith('skill:')).map(({ tool, rows }): Fact => [
      'Skill fired',
      `${name} used ${tool.slice('skill:'.length)} in ${grouped(rows)} of ${count(audit!.transcripts, 'row')}`,
    ])
  );

/** What a reader must know beside the verdict. */
export const cautionFacts = (test: OverallComparison, report: Report): Fact[] => [
  ...retriedFacts(test, report),
  ...sideBySideFacts(test.arm, report),
  ...skillFacts(test, report),
];

/** The figures behind it. */
export const figureFacts = (test: OverallComparison): Fact[] => [...scopeFacts(test), ...measureFacts(test)];
