import ln from '@stdlib/math-base-special-ln';
import { type Interval, meanOf } from './interval.ts';
import { firstCrossing } from './root.ts';
import { EDGE, Wealth } from './wealth.ts';

/** A p-value that holds wherever the run stopped: one over the most that betting against zero ever won. */
export function anytimeP(low: Float64Array, high: Float64Array): number {
  const wealth = new Wealth(0);
  let most = 1;
  for (let i = 0; i < low.length; i++) {
    wealth.add(low[i], high[i]);
    most = Math.max(most, wealth.value);
  }
  return 1 / most;
}

/**
 * The means that betting has not ruled out. Wealth is convex in the mean bet against, and at most 1 between the
 * sample's worst and best mean, so they form an interval around those.
 */
export function anytimeInterval(low: Float64Array, high: Float64Array, alpha: number): Interval {
  if (low.length === 0) return [-1, 1];
  const evidence = (mean: number): number => {
    const wealth = new Wealth(mean);
    for (let i = 0; i < low.length; i++) wealth.add(low[i], high[i]);
    return wealth.log + ln(alpha);
  };
  const bound = (from: number, side: number): number =>
    firstCrossing(evidence, from, side * EDGE, Math.max(0.02, 2 / Math.sqrt(low.length))) ?? side;
  return [bound(meanOf(low), -1), bound(meanOf(high), 1)];
}
