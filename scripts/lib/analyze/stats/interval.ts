import tCdf from '@stdlib/stats-base-dists-t-cdf';
import { ALPHA } from './level.ts';
import { firstCrossing } from './root.ts';

export type Interval = [number, number];

/** All that the t interval needs of a sample: its size, its mean and its summed squared deviations. */
export type Moments = { count: number; mean: number; squares: number };

export function meanOf(x: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < x.length; i++) sum += x[i];
  return sum / x.length;
}

export function momentsOf(x: ArrayLike<number>): Moments {
  const mean = x.length ? meanOf(x) : 0;
  let squares = 0;
  for (let i = 0; i < x.length; i++) squares += (x[i] - mean) * (x[i] - mean);
  return { count: x.length, mean, squares };
}

export function withCase({ count, mean, squares }: Moments, value: number): Moments {
  const next = mean + (value - mean) / (count + 1);
  return { count: count + 1, mean: next, squares: squares + (value - mean) * (value - next) };
}

const criticalValues = new Map<string, number>();

/** The library's own quantile reads the environment and writes debug logs, so its distribution function is inverted. */
export function tCritical(alpha: number, freedom: number): number {
  const key = `${alpha} ${freedom}`;
  if (!criticalValues.has(key)) {
    criticalValues.set(key, firstCrossing((t) => alpha / 2 - tCdf(-t, freedom), 0, Infinity, 2)!);
  }
  return criticalValues.get(key)!;
}

function tInterval({ count, mean, squares }: Moments, alpha: number): Interval {
  const half = tCritical(alpha, count - 1) * Math.sqrt(squares / (count * (count - 1)));
  return [mean - half, mean + half];
}

/** The plain t interval of two or more amounts that have no range to pad with, such as tokens or seconds. */
export const meanInterval = (x: ArrayLike<number>): Interval => tInterval(momentsOf(x), ALPHA);

/** The smallest interval that holds all of these. */
export const hullOf = (...all: Interval[]): Interval => [
  Math.min(...all.map(([low]) => low)),
  Math.max(...all.map(([, high]) => high)),
];

/** The t interval after adding one made-up case at each end of the range, so that its width is never zero. */
export function paddedFrom(moments: Moments, lo: number, hi: number, alpha: number): Interval {
  const [from, to] = tInterval(withCase(withCase(moments, lo), hi), alpha);
  return [Math.max(lo, from), Math.min(hi, to)];
}

export function paddedInterval(x: ArrayLike<number>, lo: number, hi: number, alpha = ALPHA): Interval {
  return paddedFrom(momentsOf(x), lo, hi, alpha);
}

/**
 * The lower bound that a margin is held against. When losses are rare, nearly all of the interval's misses fall on
 * this side, so a one-sided bound after one more lost case is used where that is the lower. Its level is
 * 0.9 alpha, because at alpha itself the worst sample sizes come out just over.
 */
export function marginBound(moments: Moments, alpha: number): number {
  return Math.min(paddedFrom(moments, -1, 1, alpha)[0], paddedFrom(withCase(moments, -1), -1, 1, 1.8 * alpha)[0]);
}
