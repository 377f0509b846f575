// Coverage and false verdicts of the real `compare` and `Stopper`, by seeded simulation.
// Usage: npx tsx scripts/bench/calibration.ts [--runs N]. Exits 1 when a figure is past its limit.
import process from 'node:process';
import { parseArgs } from 'node:util';
import { fromShares } from '../lib/analyze/stats/population.ts';
import { casesNeeded, earlyStopping } from '../lib/analyze/stats/power.ts';
import { DESIGNS, shares } from '../lib/analyze/stats/simulation/settings.ts';
import { simulate } from '../lib/analyze/stats/simulation/simulate.ts';

const { values } = parseArgs({ options: { runs: { type: 'string', default: '5000' } } });
const runs = Number(values.runs);
if (!Number.isInteger(runs) || runs < 1) throw new Error(`--runs is "${values.runs}"; give a whole number above 0`);

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
const row = (...cells: (string | number)[]): void => console.log(`| ${cells.join(' | ')} |`);
/** Three standard errors, since each figure is the worst of many settings. */
const error = (share: number): number => 3 * Math.sqrt(share * (1 - share) / runs);
const failures: string[] = [];
let seed = 0;

row('Design', 'Settings', 'Worst coverage', 'Worst false verdicts');
row('---', '---', '---', '---');
for (const { name, settings, limit = 0.05 } of DESIGNS) {
  const results = settings.map((setting) => simulate(setting, runs, ++seed));
  const coverage = Math.min(...results.map((each) => each.coverage));
  const wrong = Math.max(...results.map((each) => each.falseVerdicts));
  row(name, settings.length, percent(coverage), percent(wrong));
  if (coverage < 0.93 - error(0.93) || wrong > limit + error(limit)) failures.push(name);
}

console.log();
row('Planned: gained / lost', 'Fixed cases', 'Cap', 'Used: no effect', 'As planned', 'Twice the effect', 'Fewer calls');
row(...Array<string>(7).fill('---'));
for (const [gained, lost] of [[0.1, 0.05], [0.15, 0.05], [0.25, 0.05], [0.35, 0.05], [0.2, 0]]) {
  const [pool, goal] = [fromShares(gained, lost), { repeats: 1, comparisons: 1 }];
  const fixed = casesNeeded(pool, goal, 0.8)!;
  const cap = earlyStopping(pool, goal, 0.8, 4 * fixed)!.cap!;
  const [none, planned, twice] = [0, 1, 2].map((times) => {
    const arms = [shares(lost + times * (gained - lost), lost)];
    return simulate({ cases: cap, repeats: 1, sequential: true, arms }, runs, ++seed).meanCases;
  });
  const used = [none, planned, twice].map(Math.round);
  row(`${100 * gained}% / ${100 * lost}%`, fixed, cap, ...used, `${(fixed / twice).toFixed(2)}x`);
  // The rule needs nine gains to stop, which at 40% takes 22 cases: that design cannot reach 2x, and the docs say so.
  if (lost > 0 && fixed / twice < 2) failures.push(`early stopping at ${gained} / ${lost}`);
}

console.log(`\n${runs} runs a setting; a figure near 5% has a standard error of ${percent(error(0.05) / 3)}.`);
if (failures.length > 0) {
  console.error(`Past the limit: ${failures.join('; ')}`);
  process.exitCode = 1;
}
