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
