import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { compare } from './compare.ts';
import { meanOf, paddedInterval } from './interval.ts';
import { Wealth } from './wealth.ts';

const { entries } = JSON.parse(readFileSync(new URL('oracle.json', import.meta.url), 'utf8'));

const near = (actual, expected, tolerance) =>
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);

for (const { name, repeats, a, b, times, expected } of entries) {
  test(`matches SciPy: ${name}`, () => {
    const scores = (successes) => successes.flatMap((count, i) => Array(times[i]).fill(count / repeats));
    const arms = { a: scores(a), b: scores(b) };
    for (const [arm, x] of Object.entries(arms)) {
      near(meanOf(x), expected[arm].rate, 1e-9);
      paddedInterval(x, 0, 1).forEach((end, i) => near(end, expected[arm].interval[i], 1e-9));
    }
    const observed = Float64Array.from(arms.b, (score, i) => score - arms.a[i]);
    const [result] = compare([{ observed, low: observed, high: observed }], { repeats });
    for (const field of ['cases', 'gained', 'lost', 'verdict']) assert.equal(result[field], expected[field]);
    near(result.difference, expected.difference, 1e-9);
    result.interval.forEach((end, i) => near(end, expected.interval[i], 1e-9));
    near(result.p, expected.p, 1e-8 * expected.p);

    const wealth = new Wealth(0);
    for (const d of observed) wealth.add(d, d);
    near(wealth.log, expected.logE, 1e-7);
  });
}
