import { supports } from '../records/plan.ts';
import type { TrialIndex } from '../records/trial-index.ts';
import type { Differences } from './stats/compare.ts';
import { Stopper } from './stats/stopping.ts';

/** One number for each trial, NaN where there is none. */
export class Scores {
  readonly trialIndex: TrialIndex;
  readonly values: Float64Array;

  constructor(trialIndex: TrialIndex, values: Float64Array = new Float64Array(trialIndex.size).fill(NaN)) {
    this.trialIndex = trialIndex;
    this.values = values;
  }

  isPaired(kase: number, arm: number): boolean {
    const { arms, cases } = this.trialIndex.plan;
    return supports(arms[0], cases[kase]) && supports(arms[arm], cases[kase]);
  }

  /** A case's mean over its scored repeats. */
  mean(kase: number, arm: number): number {
    let sum = 0, count = 0;
    for (let repeat = 0; repeat < this.trialIndex.plan.repeats; repeat++) {
      const value = this.values[this.trialIndex.at(kase, arm, repeat)];
      if (Number.isNaN(value)) continue;
      sum += value;
      count++;
    }
    return sum / count;
  }

  /** For each case, the arm's mean minus the baseline's: as observed, and with its gaps filled each way. */
  differences(cases: ArrayLike<number>, arm: number): Differences {
    const { trialIndex, values } = this, { repeats } = trialIndex.plan;
    const [observed, low, high] = [0, 0, 0].map(() => new Float64Array(cases.length));
    for (let at = 0; at < cases.length; at++) {
      let pairs = 0;
      for (let repeat = 0; repeat < repeats; repeat++) {
        const a = values[trialIndex.at(cases[at], 0, repeat)], b = values[trialIndex.at(cases[at], arm, repeat)];
        const lacksA = Number.isNaN(a), lacksB = Number.isNaN(b);
        low[at] += (lacksB ? 0 : b) - (lacksA ? 1 : a);
        high[at] += (lacksB ? 1 : b) - (lacksA ? 0 : a);
        if (lacksA || lacksB) continue;
        observed[at] += b - a;
        pairs++;
      }
      observed[at] /= pairs;
      low[at] /= repeats;
      high[at] /= repeats;
    }
    return { observed, low, high };
  }
}

/** Walks the cases in the plan's order until the stopping rule is met. The runner and the analysis share it. */
export class StoppingScan {
  /** How many cases have been taken. */
  taken = 0;
  stopped = false;
  readonly #scores: Scores;
  readonly #stopper: Stopper;

  constructor(scores: Scores) {
    this.#scores = scores;
    this.#stopper = new Stopper(scores.trialIndex.plan.arms.length - 1, scores.trialIndex.plan.margin);
  }

  advance(isReady: (kase: number) => boolean = () => true): this {
    const scores = this.#scores, { order, arms } = scores.trialIndex.plan;
    while (!this.stopped && this.taken < order.length && isReady(order[this.taken])) {
      const kase = order[this.taken++];
      this.stopped = this.#stopper.add(
        arms.slice(1).map((_, other) => {
          if (!scores.isPaired(kase, other + 1)) return undefined;
          const { low, high } = scores.differences([kase], other + 1);
          return { low: low[0], high: high[0] };
        }),
      );
    }
    return this;
  }
}
