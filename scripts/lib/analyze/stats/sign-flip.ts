import { lowerTail, type Weights } from './subset-sum.ts';

/** A smaller difference is the rounding left by averaging partial scores, and counts as no change. */
export const NOISE = 1e-12;

/**
 * The exact two-sided sign-flip test: the chance of a total this far from zero, were each difference as likely to
 * have had the other sign. Pass-or-fail scores are never rounded, whatever `repeats` is.
 */
export function signFlipP(differences: Float64Array, repeats: number): number {
  const changed = differences.filter((d) => Math.abs(d) > NOISE);
  if (changed.length === 0) return 1;
  const largest = changed.reduce((most, d) => Math.max(most, Math.abs(d)), 0);
  const finest = Math.max(1000, repeats, Math.floor(4e6 / (changed.length * changed.length)));
  const steps = gridSteps(changed, largest, finest);

  const weights: Weights = new Map();
  let [up, down] = [0, 0];
  for (const d of changed) {
    const weight = Math.max(1, Math.round(Math.abs(d) / largest * steps));
    weights.set(weight, (weights.get(weight) ?? 0) + 1);
    if (d > 0) up += weight;
    else down += weight;
  }
  return Math.min(1, 2 * lowerTail(weights, Math.min(up, down)));
}

/**
 * The fewest equal steps up to `largest` that land on every difference, or else `finest`. Rounding to the grid
 * ignores signs, so the test keeps its level either way.
 */
function gridSteps(changed: Float64Array, largest: number, finest: number): number {
  let steps = 1;
  for (const d of changed) {
    const share = d / largest;
    const unit = steps;
    while (Math.abs(share * steps - Math.round(share * steps)) > 1e-9) {
      steps += unit;
      if (steps > finest) return finest;
    }
  }
  return steps;
}
