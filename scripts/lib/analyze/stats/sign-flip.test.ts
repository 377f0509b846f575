import assert from 'node:assert/strict';
import { test } from 'node:test';
import binomialCdf from '@stdlib/stats-base-dists-binomial-cdf';
import normalCdf from '@stdlib/stats-base-dists-normal-cdf';
import { seeded } from '../../random.ts';
import { signFlipP } from './sign-flip.ts';
import { tailByCounting, tailByInversion } from './subset-sum.ts';

const close = (actual, expected, share) =>
  assert.ok(Math.abs(actual - expected) <= share * expected, `${actual} is not ${expected}`);

function byEnumeration(x) {
  const totals = x.reduce((sums, d) => sums.flatMap((sum) => [sum + d, sum - d]), [0]);
  return totals.filter((sum) => Math.abs(sum) >= Math.abs(totals[0]) - 1e-9).length / totals.length;
}

test('scores on a grid give the p of trying every sign', () => {
  const random = seeded(1);
  for (const steps of [1, 3, 7, 10, 100, 840]) {
    const x = Array.from({ length: 12 }, () => Math.round((1.5 * random() - 0.5) * steps) / steps);
    assert.equal(signFlipP(new Float64Array(x), 1), byEnumeration(x));
  }
});

test('scores on no grid come close to the p of trying every sign', () => {
  const random = seeded(2);
  for (let trial = 0; trial < 10; trial++) {
    const x = Array.from({ length: 14 }, () => 1.5 * random() - 0.5);
    close(signFlipP(new Float64Array(x), 1), byEnumeration(x), 0.01);
  }
});

test('rounding noise is no change', () => {
  assert.equal(signFlipP(new Float64Array(20).fill(0.1 + 0.2 - 0.3), 1), 1);
});

test('inversion agrees with counting, from the middle to the far tail', () => {
  const shapes = [[[1, 900]], [[1, 300], [2, 200], [5, 90]], [[10, 400], [1, 2]], [[1, 500], [700, 3]], [[6, 9], [
    7,
    4,
  ]]];
  for (const shape of shapes) {
    const weights = new Map(shape);
    const total = shape.reduce((sum, [weight, count]) => sum + weight * count, 0);
    for (const share of [0, 0.01, 0.2, 0.45, 0.5]) {
      const limit = Math.floor(share * total);
      close(tailByInversion(weights, limit), tailByCounting(weights, limit), 1e-10);
    }
  }
});

test('500,000 changed cases give the binomial p', () => {
  for (const lost of [250_000, 249_300, 240_000, 5]) {
    const x = new Float64Array(500_000).fill(1).fill(-1, 0, lost);
    close(signFlipP(x, 1), Math.min(1, 2 * binomialCdf(lost, 500_000, 0.5)), 1e-8);
  }
});

test('500,000 partial scores give a p near the normal limit', () => {
  const random = seeded(3);
  const x = new Float64Array(500_000).map(() => random() - random() + 0.001);
  const z = x.reduce((sum, d) => sum + d) / Math.sqrt(x.reduce((sum, d) => sum + d * d, 0));
  close(signFlipP(x, 1), 2 * normalCdf(-Math.abs(z), 0, 1), 0.02);
});
