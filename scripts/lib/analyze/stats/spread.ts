// A summary of how an amount differs between two arms. All amounts must be above zero.
import exp from '@stdlib/math-base-special-exp';
import { caseMeans, ratiosOnSimilar, ratiosOnThese } from './ratios.ts';
import { caseCount, gapsIn, type Runs } from './runs.ts';

/** The standard deviation of a case's logarithmic ratio at one repeat, and the part of it that is between repeats. */
export type Spread = { cases: number; repeats?: number };

export const typicalRatio = (runs: Runs): number =>
  caseCount(caseMeans(runs)) ? exp(ratiosOnSimilar(runs).typical.log) : NaN;

/** A verdict needs both ratios, so the less steady of the two counts. */
export function spreadOf(runs: Runs): Spread | undefined {
  const { repeats } = runs, cases = caseCount(caseMeans(runs));
  if (cases < 2) return undefined;
  const [ofMeans, ofNoise] = [ratiosOnSimilar, ...repeats > 1 && !gapsIn(runs) ? [ratiosOnThese] : []].map((ratios) => {
    const { typical, total } = ratios(runs), error = Math.max(typical.error, total.error);
    return error * error * cases;
  });
  if (ofNoise === undefined) return { cases: Math.sqrt(ofMeans) };
  return {
    cases: Math.sqrt(Math.max(ofMeans, ofNoise) + ofNoise * (repeats - 1)),
    repeats: Math.sqrt(ofNoise * repeats),
  };
}
