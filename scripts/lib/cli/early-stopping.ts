import { Scores, StopWatch } from '../analyze/scores.ts';
import type { Marker } from '../grade/row-grader.ts';
import { scoreOf } from '../records/grades.ts';
import type { Plan } from '../records/plan.ts';
import { Roster } from '../records/trial-index.ts';
import type { Row } from '../records/rows.ts';

/** Grades rows as they end, for early stopping. The runner hears only whether to stop. */
export class Monitor {
  readonly #marker: Marker;
  readonly #scores: Scores;
  readonly #watch: StopWatch;
  readonly #rowsSeen: Uint32Array;
  #grading: Promise<void> = Promise.resolve();

  constructor(plan: Plan, marker: Marker) {
    this.#marker = marker;
    this.#scores = new Scores(new Roster(plan));
    this.#watch = new StopWatch(this.#scores);
    this.#rowsSeen = new Uint32Array(plan.cases.length);
  }

  see(row: Row): void {
    const { roster, values } = this.#scores, { arms, repeats } = roster.plan;
    const trial = roster.find(row)!;
    this.#grading = this.#grading.then(async () => {
      values[trial] = scoreOf(await this.#marker.grade(row, roster.plan.cases[roster.caseAt(trial)]));
      this.#rowsSeen[roster.caseAt(trial)]++;
      this.#watch.advance((kase) => this.#rowsSeen[kase] === arms.length * repeats);
    });
    // The failure is raised by `shouldStop`.
    this.#grading.catch(() => {});
  }

  shouldStop = async (): Promise<boolean> => {
    await this.#grading;
    return this.#watch.stopped;
  };
}
