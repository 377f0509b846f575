import { ALPHA } from './level.ts';
import { Wealth } from './wealth.ts';

/**
 * Says when a run may stop: once every comparison's anytime interval excludes zero or, with a margin, minus the
 * margin. Cases go in one at a time, in the plan's order.
 */
export class Stopper {
  readonly #wealths: Wealth[];

  constructor(comparisons: number, margin = 0) {
    this.#wealths = Array.from({ length: comparisons }, () => new Wealth(-margin));
  }

  /** Takes one entry per comparison, undefined where the arm does not support the case. */
  add(cases: ({ low: number; high: number } | undefined)[]): boolean {
    const wealths = this.#wealths;
    cases.forEach((each, i) => each && wealths[i].add(each.low, each.high));
    // With nothing to compare, nothing is ever decided.
    return wealths.length > 0 && wealths.every(({ value }) => value >= wealths.length / ALPHA);
  }
}
