import assert from 'node:assert/strict';
import { test } from 'node:test';
import { soakOnly } from '../../../testing/harness.ts';
import { seeded } from '../../random.ts';
import { compare } from './compare.ts';
import { Stopper } from './stopping.ts';
import { BETS, Wealth } from './wealth.ts';

const sequential = (x) => compare([{ observed: x, low: x, high: x }], { repeats: 1, sequential: true })[0];

test('the run stops at the first case where compare decides every comparison', soakOnly(), () => {
  const random = seeded(4);
  let stops = 0;
  for (let trial = 0; trial < 60; trial++) {
    const margin = trial % 2 ? 0.1 : undefined;
    const effects = Array.from({ length: 1 + trial % 3 }, () => (random() < 0.5 ? -1 : 1) * (0.3 + 0.2 * random()));
    const stopper = new Stopper(effects.length, margin);
    const arms = effects.map(() => []);
    const decided = () =>
      compare(
        arms.map((cases) => {
          const column = (field) => Float64Array.from(cases, (each) => each[field]);
          return { observed: column('observed'), low: column('low'), high: column('high') };
        }),
        { repeats: 1, margin, sequential: true },
      ).every(({ verdict, nonInferior, interval }) =>
        margin ? nonInferior || (verdict === 'worse' && interval[1] < -margin) : verdict !== 'inconclusive'
      );
    for (let stop = false, cases = 0; !stop && cases < 150; cases++) {
      const row = effects.map((effect, i) => {
        const [kind, d] = [random(), effect + random() - 0.5];
        if (kind < 0.1) return undefined;
        arms[i].push(kind < 0.15 ? { observed: NaN, low: -1, high: 1 } : { observed: d, low: d, high: d });
        return arms[i].at(-1);
      });
      stop = stopper.add(row);
      assert.equal(decided(), stop);
      stops += stop;
    }
  }
  assert.ok(stops > 50, `only ${stops} runs stopped`);
});

test('p is one over the highest wealth, and the interval ends where wealth is 20', () => {
  const x = new Float64Array([1, 1, 0.5, 1, 1, 1, 0, 1, -1, -0.5]);
  const wealthAt = (cases) =>
    BETS.reduce((sum, bet) => sum + x.slice(0, cases).reduce((held, d) => held * (1 + bet * d), 1), 0) / BETS.length;
  const { p, interval } = sequential(x);
  assert.ok(Math.abs(p - 1 / wealthAt(8)) < 1e-12);
  for (const end of interval) {
    const wealth = new Wealth(end);
    for (const d of x) wealth.add(d, d);
    assert.ok(Math.abs(wealth.value - 20) < 1e-9, `${wealth.value} at ${end}`);
  }
});

test('long runs neither overflow nor forget', () => {
  const gains = sequential(new Float64Array(5000).fill(1));
  assert.deepEqual([gains.verdict, gains.interval[0] > 0.99, gains.interval[1]], ['better', true, 1]);
  const turned = sequential(new Float64Array(30_000).fill(-1).fill(1, 0, 10_000));
  assert.deepEqual([turned.verdict, turned.interval[0] < -1 / 3, turned.interval[1] > -1 / 3], ['worse', true, true]);
});

test('a study with one arm never stops', () => assert.equal(new Stopper(0).add([]), false));
