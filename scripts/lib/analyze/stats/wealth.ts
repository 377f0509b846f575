import exp from '@stdlib/math-base-special-exp';
import ln from '@stdlib/math-base-special-ln';

export const BETS = [0.1, 0.2, 0.4, 0.6, 0.8, -0.1, -0.2, -0.4, -0.6, -0.8];

/** No bet can be placed against a mean of exactly -1 or 1. */
export const EDGE = 1 - 1e-9;

/**
 * The e-process: the average wealth of gamblers who bet, case by case, that the mean difference is not `mean`.
 * If it is, their wealth ever reaches 1 / alpha with a chance of at most alpha.
 */
export class Wealth {
  readonly #mean: number;
  readonly #stakes: Float64Array;
  // A gambler holds `recent * banked`. Banking only now and then avoids both overflow and a logarithm per case.
  readonly #recent = new Float64Array(BETS.length).fill(1);
  readonly #banked = new Float64Array(BETS.length).fill(1);
  readonly #logBanked = new Float64Array(BETS.length);

  constructor(mean: number) {
    this.#mean = Math.max(-EDGE, Math.min(EDGE, mean));
    // Scaled so that the worst case costs a gambler the share `bet` of their wealth.
    this.#stakes = Float64Array.from(BETS, (bet) => bet / (1 + Math.sign(bet) * this.#mean));
  }

  /** Settles one case, whose difference lies between `low` and `high`. Each gambler gets the end that is worse for them. */
  add(low: number, high: number): void {
    const [stakes, recent, mean] = [this.#stakes, this.#recent, this.#mean];
    for (let i = 0; i < stakes.length; i++) {
      const held = recent[i] *= 1 + stakes[i] * ((stakes[i] > 0 ? low : high) - mean);
      if (held > 1e20 || held < 1e-20) {
        this.#banked[i] = exp(this.#logBanked[i] += ln(held));
        recent[i] = 1;
      }
    }
  }

  get value(): number {
    let sum = 0;
    for (let i = 0; i < BETS.length; i++) sum += this.#recent[i] * this.#banked[i];
    return sum / BETS.length;
  }

  /** The logarithm of `value`, finite even where that overflows. */
  get log(): number {
    const logs = this.#logBanked.map((banked, i) => banked + ln(this.#recent[i]));
    const top = Math.max(...logs);
    return top + ln(logs.reduce((sum, each) => sum + exp(each - top), 0) / BETS.length);
  }
}
