// Sums what the judges said: of each expectation, and of each row beside the baseline's.
import type { Expectation } from '../records/expectations.ts';
import { type Grade, partOf, scoreOf } from '../records/grades.ts';
import type { Plan } from '../records/plan.ts';
import type { SideBySide, Statement } from '../records/report.ts';

/** Past this many different statements, the report lists no more. */
const LISTED = 1000;

export class StatementTally {
  readonly #byText = new Map<string, Statement>();

  constructor({ cases, arms }: Plan) {
    for (const { id, key } of cases) {
      for (const { text } of key.expectations ?? []) {
        if (this.#byText.has(text) || this.#byText.size === LISTED) continue;
        this.#byText.set(text, { text, case: id, arms: arms.map(() => ({ met: 0, rows: 0 })) });
      }
    }
  }

  /** A row that gave no answer has met none. */
  add(grade: Grade, expected: Expectation[], arm: number): void {
    const checked = partOf(grade, 'statements');
    if (!checked && (Number.isNaN(scoreOf(grade)) || ['correct', 'wrong'].includes(grade.outcome))) return;
    expected.forEach(({ text }, at) => {
      const counts = this.#byText.get(text)?.arms[arm];
      if (!counts) return;
      counts.rows++;
      counts.met += Number(checked?.[at].met ?? false);
    });
  }

  all = (): Statement[] | undefined => this.#byText.size ? [...this.#byText.values()] : undefined;
}

export function addSideBySide(
  sofar: SideBySide | undefined,
  { result, isLonger }: NonNullable<Grade['sideBySide']>,
): SideBySide {
  const total = sofar ?? { won: 0, tied: 0, flipped: 0, lost: 0, longerWon: 0 };
  total[result]++;
  if (result === (isLonger ? 'won' : 'lost') && isLonger !== undefined) total.longerWon++;
  return total;
}
