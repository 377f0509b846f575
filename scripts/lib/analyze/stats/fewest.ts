import { ALPHA } from './level.ts';
import { Stopper } from './stopping.ts';

/** The fewest cases that could ever give a verdict of better or worse: every one of them moves all the way. */
export function fewestCases(comparisons: number, sequential: boolean): number {
  const count = Math.max(1, comparisons);
  let cases = 1;
  if (sequential) {
    const stopper = new Stopper(count);
    const gains = Array.from({ length: count }, () => ({ low: 1, high: 1 }));
    while (!stopper.add(gains)) cases++;
    return cases;
  }
  for (let p = 1; p > ALPHA / count; p /= 2) cases++;
  return cases;
}

/** With fewer cases, twins that make one or two calls at random would too often have the same ratio in all. */
export const FEWEST_FOR_AMOUNTS = 4;

/** The number of ways to deal a case's rows out to the two arms. */
export function dealings(repeats: number): number {
  let ways = 1;
  for (let taken = 1; taken <= repeats; taken++) ways *= (repeats + taken) / taken;
  return ways;
}

/** Whether it would be beyond chance for every row of an arm to beat every row of the baseline. */
export const couldDecideOnThese = (cases: number, repeats: number, comparisons: number): boolean =>
  dealings(repeats) ** Math.min(cases, 20) >= 2 * comparisons / ALPHA;
