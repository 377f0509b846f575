// These four are plain arithmetic, so unlike Math's they give the same bits on every runtime.
import cos from '@stdlib/math-base-special-cos';
import exp from '@stdlib/math-base-special-exp';
import ln from '@stdlib/math-base-special-ln';
import sin from '@stdlib/math-base-special-sin';
import { firstCrossing } from './root.ts';

/** How many times each positive whole weight occurs. */
export type Weights = Map<number, number>;

type Complex = [number, number];

const COUNTING_STEPS = 2e6;
/** Terms below e to the minus this are dropped: they are under a double's precision. */
const NEGLIGIBLE = 36;

/** The chance that a random half of the weights, each taken on a coin toss, sums to at most `limit`. */
export function lowerTail(weights: Weights, limit: number): number {
  const count = [...weights.values()].reduce((sum, each) => sum + each, 0);
  // Inversion pays for each distinct weight and skips little when they are few, so counting gets longer with them.
  const counted = count * limit <= COUNTING_STEPS * Math.min(weights.size, 40);
  return counted ? tailByCounting(weights, limit) : tailByInversion(weights, limit);
}

export function tailByCounting(weights: Weights, limit: number): number {
  const chance = new Float64Array(limit + 1);
  chance[0] = 1;
  for (const [weight, count] of weights) {
    for (let each = 0; each < count; each++) {
      for (let sum = limit; sum >= weight; sum--) chance[sum] = (chance[sum] + chance[sum - weight]) / 2;
      for (let sum = Math.min(limit, weight - 1); sum >= 0; sum--) chance[sum] /= 2;
    }
  }
  return chance.reduce((total, each) => total + each, 0);
}

/**
 * The same chance from the sum's discrete Fourier transform, of which few terms matter when there are many weights.
 * The coins are first biased to centre the sum on `limit`, which keeps a tiny tail's relative precision.
 */
export function tailByInversion(weights: Weights, limit: number): number {
  const total = (term: (weight: number) => number): number => {
    let sum = 0;
    for (const [weight, count] of weights) sum += count * term(weight);
    return sum;
  };
  const taken = (weight: number, tilt: number): number => 1 / (1 + exp(tilt * weight));
  const norm = Math.sqrt(total((w) => w * w));
  const excess = (tilt: number): number => Math.max(limit - 0.5, 0.25) - total((w) => w * taken(w, tilt));
  const tilt = firstCrossing(excess, 0, Infinity, 1 / norm)!;
  const scale = exp(tilt * limit + total((w) => ln((1 + exp(-tilt * w)) / 2)));
  if (scale === 0) return 0;

  const coins = [...weights].map(([weight, count]) => ({ weight, count, bias: taken(weight, tilt) }));
  // By Hoeffding's inequality the sum is within `reach` of the limit, so a period of twice that wraps nothing.
  const reach = Math.ceil(norm * Math.sqrt(NEGLIGIBLE / 2)) + 1;
  const period = 2 * reach;
  const turn = (steps: number): Complex => {
    const angle = 2 * Math.PI * (steps % period) / period;
    return [cos(angle), sin(angle)];
  };
  // A term's size is at most exp(-decay), and the root of `decay` moves by at most `slope` from one term to the next.
  const slope = Math.sqrt(total((w) => w * w * taken(w, tilt) * taken(w, -tilt)) / 2) * 2 * Math.PI / period;

  let tail = 0;
  for (let k = 0; k <= reach; k++) {
    let decay = 0;
    for (const { weight, count, bias } of coins) {
      decay += count * bias * (1 - bias) * (1 - cos(2 * Math.PI * (k * weight % period) / period));
    }
    if (decay > NEGLIGIBLE) {
      k += Math.floor((Math.sqrt(decay) - Math.sqrt(NEGLIGIBLE)) / slope);
      continue;
    }
    let term = times(turn(-k * (limit % period)), geometricSum(turn(k), k, tilt, reach));
    for (const { weight, count, bias } of coins) {
      const [re, im] = turn(k * weight);
      term = times(term, power([1 - bias + bias * re, bias * im], count));
    }
    tail += (k === 0 || k === reach ? 1 : 2) * term[0];
  }
  return scale * tail / period;
}

/** The sum of (exp(-tilt) * turn)^j for j below `reach`, where `turn` is k half circles divided by `reach`. */
function geometricSum([re, im]: Complex, k: number, tilt: number, reach: number): Complex {
  // 1 - exp(-x) and 1 - cos(x) are rewritten so that they keep their digits for small x.
  const fall = (x: number): number => x < 1e-3 ? x * (1 - x / 2 * (1 - x / 3 * (1 - x / 4))) : 1 - exp(-x);
  const ratio = exp(-tilt);
  const top = k % 2 ? 2 - fall(tilt * reach) : fall(tilt * reach);
  const [a, b] = [fall(tilt) + ratio * (re > 0 ? im * im / (1 + re) : 1 - re), ratio * im];
  return [top * a / (a * a + b * b), top * b / (a * a + b * b)];
}

const times = ([a, b]: Complex, [c, d]: Complex): Complex => [a * c - b * d, a * d + b * c];

function power(base: Complex, exponent: number): Complex {
  let result: Complex = [1, 0];
  for (; exponent > 0; exponent >>= 1, base = times(base, base)) if (exponent & 1) result = times(result, base);
  return result;
}
