// The verdict that decides, whichever the measure and the scope.
import { compareAmounts, dearest } from './amounts.ts';
import { compare, type Verdict } from './compare.ts';
import { differencesOf, filled, gapsIn, type Runs, swapped } from './runs.ts';
import { compareOnThese, type Finding } from './these-cases.ts';

export type Question = { isAmount: boolean; onThese: boolean; sequential?: boolean };

export function findingsOn(arms: Runs[], { isAmount, onThese, sequential }: Question, margin?: number): Finding[] {
  if (isAmount) return compareAmounts(arms, onThese, margin);
  if (onThese) return compareOnThese(arms, margin);
  return compare(arms.map(differencesOf), { repeats: arms[0].repeats, sequential, margin });
}

export type Decision = {
  verdict: Verdict | 'same';
  /** With every gap filled against the arm. */
  worstCase: Verdict | 'same';
};

/** Arms are the `same` when each is shown to be within `worthwhile` of the other, even if they differ by less. */
function withSame(findings: Finding[], arms: Runs[], question: Question, worthwhile?: number): Decision['verdict'][] {
  if (!worthwhile) return findings.map(({ verdict }) => verdict);
  const [forth, back] = [arms, arms.map(swapped)].map((runs) => findingsOn(runs, question, worthwhile));
  return findings.map(({ verdict }, at) => forth[at].nonInferior && back[at].nonInferior ? 'same' : verdict);
}

/** `findings` are those of the same rows and question. */
export function decide(findings: Finding[], arms: Runs[], question: Question, worthwhile?: number): Decision[] {
  const verdicts = withSame(findings, arms, question, worthwhile);
  const worst = arms.some(gapsIn) && arms.map((runs) => question.isAmount ? dearest(runs) : filled(runs, 1, 0));
  const worstCases = worst ? withSame(findingsOn(worst, question), worst, question, worthwhile) : verdicts;
  return verdicts.map((verdict, at) => ({ verdict, worstCase: worstCases[at] }));
}
