import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compare, holm } from './compare.ts';
import { fewestCases } from './fewest.ts';
import { meanInterval, paddedInterval } from './interval.ts';

/** Cases gained, lost, unchanged, and with both rows unscored. */
function arm(gained, lost, same, unscored = 0) {
  const known = [...Array(gained).fill(1), ...Array(lost).fill(-1), ...Array(same).fill(0)];
  const filled = (value) => new Float64Array([...known, ...Array(unscored).fill(value)]);
  return { observed: filled(NaN), low: filled(-1), high: filled(1) };
}
const one = (differences, design = {}) => compare([differences], { repeats: 1, ...design })[0];

for (const sequential of [false, true]) {
  const kind = sequential ? 'early stopping' : 'fixed';

  test(`${kind}: nothing scored shows nothing`, () => {
    for (const unscored of [0, 30]) {
      const { cases, difference, interval, p, verdict, nonInferior } = one(arm(0, 0, 0, unscored), {
        sequential,
        margin: 0.1,
      });
      assert.deepEqual([cases, difference, interval, p, verdict, nonInferior], [
        0,
        null,
        [-1, 1],
        1,
        'inconclusive',
        false,
      ]);
    }
    assert.deepEqual(compare([], { repeats: 1, sequential }), []);
  });

  test(`${kind}: a verdict stands only if it survives filling`, () => {
    for (const [gained, lost, verdict] of [[20, 0, 'better'], [0, 20, 'worse']]) {
      const survives = one(arm(gained, lost, 20, 1), { sequential });
      assert.deepEqual([survives.verdict, survives.overturned], [verdict, false]);
      const falls = one(arm(gained, lost, 20, 10), { sequential });
      assert.deepEqual([falls.verdict, falls.overturned, falls.cases], ['inconclusive', true, 40]);
      assert.deepEqual(falls.bounds, gained ? [0.2, 0.6] : [-0.6, -0.2]);
      assert.ok(falls.interval[0] < falls.bounds[0] && falls.interval[1] > falls.bounds[1]);
    }
  });

  test(`${kind}: non-inferiority must survive filling too`, () => {
    const design = { sequential, margin: 0.1 };
    const whole = one(arm(5, 5, 190), design);
    assert.deepEqual([whole.verdict, whole.nonInferior, 'bounds' in whole], ['inconclusive', true, false]);
    const holed = one(arm(5, 5, 190, 20), design);
    assert.deepEqual([holed.nonInferior, holed.overturned], [false, true]);
  });

  test(`${kind}: the fewest cases give a verdict and one fewer does not`, () => {
    for (const comparisons of [1, 2, 3, 10, 100]) {
      const verdict = (cases) =>
        compare(Array(comparisons).fill(arm(cases, 0, 0)), { repeats: 1, sequential })[0].verdict;
      const fewest = fewestCases(comparisons, sequential);
      assert.deepEqual([verdict(fewest - 1), verdict(fewest)], ['inconclusive', 'better']);
    }
  });
}

test('filling that reverses the direction is not evidence', () => {
  const result = one(arm(10, 0, 0, 200));
  assert.deepEqual([result.verdict, result.testPassed, result.overturned], ['inconclusive', true, true]);
});

test("Holm's correction steps down and never reorders", () => {
  assert.deepEqual(holm([1 / 16, 1 / 64, 1 / 16, 0.75]), [3 / 16, 1 / 16, 3 / 16, 0.75]);
  assert.deepEqual(holm([0.9, 0.6]), [1, 1]);
});

test('several arms share alpha, in their p and their intervals', () => {
  const arms = [arm(6, 0, 14), arm(0, 0, 20), arm(0, 15, 5)];
  const [weak, , strong] = compare(arms, { repeats: 1 });
  assert.equal(one(arms[0]).verdict, 'better');
  assert.deepEqual([weak.pUnadjusted, weak.p, weak.verdict], [2 ** -5, 2 ** -4, 'inconclusive']);
  assert.deepEqual([strong.p, strong.verdict], [3 * 2 ** -14, 'worse']);
  assert.deepEqual(weak.interval, paddedInterval(arms[0].observed, -1, 1, 0.05 / 3));
});

test('a few cases without a loss are not enough for a margin', () => {
  // Were 5% of cases lost, 56 in a row would show none 5.7% of the time.
  const result = one(arm(0, 0, 56), { margin: 0.05 });
  assert.deepEqual([result.interval[0] > -0.05, result.nonInferior], [true, false]);
  assert.equal(one(arm(0, 0, 80), { margin: 0.05 }).nonInferior, true);
});

test('amounts get the plain t interval', () => {
  // Two values have one degree of freedom, where the t quantile is a tangent.
  const half = 10 * Math.tan(0.475 * Math.PI);
  meanInterval([90, 110]).forEach((end, i) => assert.ok(Math.abs(end - (i ? 100 + half : 100 - half)) < 1e-9));
});
