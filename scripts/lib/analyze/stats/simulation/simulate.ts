import { seeded } from '../../../random.ts';
import { compare, type Comparison, type Differences, type TestDesign } from '../compare.ts';
import { Stopper } from '../stopping.ts';

export type Random = () => number;

/** A made-up arm whose true mean difference is known. */
export type Arm = {
  effect: number;
  /** Starts a case at `place` in [0, 1), which all arms share; the result draws one repeat's [baseline, arm] scores. */
  start(place: number, random: Random): () => [number, number];
};

export type Setting = TestDesign & {
  cases: number;
  arms: Arm[];
  /** The chance that a row goes unscored, given its score and whose it is. */
  missing?: (score: number, baseline: boolean) => number;
};

export type Calibration = { coverage: number; falseVerdicts: number; meanCases: number };

/** The share of runs in which every interval held the truth, and in which any comparison said something false. */
export function simulate(setting: Setting, runs: number, seed: number): Calibration {
  const random = seeded(seed);
  let [covered, wrong, cases] = [0, 0, 0];
  for (let run = 0; run < runs; run++) {
    const differences = study(setting, random);
    const results = compare(differences, setting);
    const effects = setting.arms.map(({ effect }) => effect);
    covered += Number(results.every(({ interval: [lo, hi] }, i) => lo <= effects[i] && effects[i] <= hi));
    wrong += Number(results.some((result, i) => isFalse(result, effects[i], setting.margin ?? 0)));
    cases += differences[0].low.length;
  }
  return { coverage: covered / runs, falseVerdicts: wrong / runs, meanCases: cases / runs };
}

const isFalse = ({ verdict, nonInferior }: Comparison, effect: number, margin: number): boolean =>
  (verdict === 'better' && effect <= 0) || (verdict === 'worse' && effect >= 0) || (!!nonInferior && effect <= -margin);

function study(setting: Setting, random: Random): Differences[] {
  const stopper = setting.sequential ? new Stopper(setting.arms.length, setting.margin) : undefined;
  const rows: CaseDifference[][] = [];
  while (rows.length < setting.cases) {
    const place = random();
    const row = setting.arms.map((arm) => oneCase(arm.start(place, random), setting, random));
    rows.push(row);
    if (stopper?.add(row)) break;
  }
  return setting.arms.map((_, arm) => {
    const column = (field: keyof Differences) => new Float64Array(rows.map((row) => row[arm][field]));
    return { observed: column('observed'), low: column('low'), high: column('high') };
  });
}

type CaseDifference = Record<keyof Differences, number>;

function oneCase(draw: () => [number, number], { repeats, missing }: Setting, random: Random): CaseDifference {
  let [sum, paired, low, high] = [0, 0, 0, 0];
  for (let repeat = 0; repeat < repeats; repeat++) {
    const [base, arm] = draw().map((score, side) => missing && random() < missing(score, side === 0) ? null : score);
    low += (arm ?? 0) - (base ?? 1);
    high += (arm ?? 1) - (base ?? 0);
    if (base === null || arm === null) continue;
    sum += arm - base;
    paired++;
  }
  return { observed: sum / paired, low: low / repeats, high: high / repeats };
}
