import { advise } from './lib/analyze/stats/advice.ts';
import { fromPilot, fromRates, fromShares, type Population, withEffect } from './lib/analyze/stats/population.ts';
import { MOST_CASES, MOST_REPEATS } from './lib/analyze/stats/power.ts';
import { NOISE } from './lib/analyze/stats/sign-flip.ts';
import { Tally } from './lib/analyze/tally.ts';
import { type Command, defineCommand, runIfMain } from './lib/cli/command.ts';
import { badInput } from './lib/errors.ts';
import { RunFolder } from './lib/records/folder.ts';
import type { Plan } from './lib/records/plan.ts';
import { adviceText, type Answer } from './lib/render/advice-text.ts';
import { grouped, inert, quoted, some, suggest } from './lib/words.ts';

/** For each numeric flag: its least and greatest value, and whether it is whole. */
const RANGES = {
  gained: [0, 1, false],
  lost: [0, 1, false],
  baseline: [0, 1, false],
  effect: [-1, 1, false],
  noise: [0, 1, false],
  power: [0.1, 0.999, false],
  margin: [0.0001, 0.9999, false],
  repeats: [1, MOST_REPEATS, true],
  cases: [1, MOST_CASES, true],
  arms: [2, 1000, true],
} as const;
type Numbers = Partial<Record<keyof typeof RANGES, number>>;

type Source = { pool: Population; plan?: Plan; pilot?: Answer['pilot']; noiseMeasured?: boolean };

const SOURCES = 'give one of: --gained and --lost; --baseline and --effect; or the run folder of a graded pilot';

function readNumbers(flags: Record<string, unknown>): Numbers {
  const given = Object.entries(RANGES).filter(([name]) => flags[name] !== undefined);
  return Object.fromEntries(given.map(([name, [least, most, whole]]) => {
    const typed = String(flags[name]), value = typed.trim() ? Number(typed) : NaN;
    if (value >= least && value <= most && (!whole || Number.isInteger(value))) return [name, value];
    const kind = whole ? 'a whole number' : 'a share';
    throw badInput(`--${name} cannot be ${quoted(typed)}; give ${kind} from ${least} to ${grouped(most)}`);
  }));
}

function stated({ gained, lost, baseline, effect }: Numbers): Source {
  if ([gained, lost, baseline, effect].filter((value) => value !== undefined).length !== 2) throw badInput(SOURCES);
  if (gained !== undefined && lost !== undefined) {
    if (gained + lost > 1 + NOISE) {
      throw badInput('--gained and --lost add up to more than 1; give shares of all cases');
    }
    return { pool: fromShares(gained, lost) };
  }
  if (baseline === undefined || effect === undefined) throw badInput(SOURCES);
  if (Math.abs(baseline + effect - 0.5) <= 0.5 + NOISE) return { pool: fromRates(baseline, effect) };
  throw badInput('--baseline plus --effect is not a pass rate from 0 to 1; give a smaller effect');
}

async function piloted(
  dir: string,
  name: string | undefined,
  { gained, lost, baseline, effect }: Numbers,
): Promise<Source> {
  if ((gained ?? lost ?? baseline) !== undefined) throw badInput(SOURCES);
  const folder = new RunFolder(dir), frozen = folder.readPlan(), { plan } = frozen;
  const [first, ...others] = plan.arms.map((arm) => arm.name);
  if (name === undefined && others.length > 1) {
    throw badInput(`${dir} compares several arms; pass --arm with one of ${some(others)}`);
  }
  const arm = name === undefined ? 1 : others.indexOf(name) + 1;
  if (arm === 0) throw badInput(`${dir} compares no arm ${quoted(name!)} with its baseline; ${suggest(name!, others)}`);

  const grades = await folder.readGrades(frozen), tally = new Tally(plan);
  await grades.all((record) => tally.add(record, grades.place));
  const scoreAt = (kase: number, side: number, repeat: number): number =>
    tally.scores.values[tally.trialIndex.at(kase, side, repeat)];
  const cases = plan.cases
    .map((_, kase) =>
      Array.from({ length: plan.repeats }, (_, repeat) => scoreAt(kase, arm, repeat) - scoreAt(kase, 0, repeat))
    )
    .map((repeats) => repeats.filter((d) => !Number.isNaN(d)))
    .filter((repeats) => repeats.length > 0);
  if (cases.length < 2) {
    throw badInput(`${dir} has fewer than two cases scored in both arms; run a larger pilot, or state the rates`);
  }

  const pool = fromPilot(cases);
  return {
    pool: effect === undefined ? pool : withEffect(pool, effect),
    plan,
    pilot: { baseline: first, arm: others[arm - 1], cases: cases.length, ownEffect: effect === undefined },
    noiseMeasured: pool.differences.size > 1 && cases.some((repeats) => repeats.length > 1),
  };
}

export const command: Command = defineCommand({
  name: 'power',
  args: '[RUN]',
  flags: {
    gained: { value: 'SHARE', help: 'The share of cases that the change fixes, at one repeat' },
    lost: { value: 'SHARE', help: 'The share of cases that it breaks' },
    baseline: { value: 'RATE', help: "The baseline's pass rate" },
    effect: { value: 'SHARE', help: 'The change in the pass rate or mean score; write a fall as --effect=-0.1' },
    arm: { value: 'NAME', help: "The pilot's arm to plan for" },
    noise: { value: 'SHARE', help: 'The share of variance that repeats average away (default: measured, or 0.5)' },
    repeats: { value: 'N', help: 'Repeats of each case (default: 1)' },
    cases: { value: 'N', help: 'Also give the power of this many cases, and the repeats that they need' },
    power: { value: 'SHARE', help: 'The chance of reaching the verdict (default: 0.8)' },
    margin: { value: 'SHARE', help: 'Plan to show a loss smaller than this' },
    arms: { value: 'N', help: 'Arms in the study, with the baseline (default: 2)' },
    'stop-early': { help: 'Also give the cases to plan, and the cases used, with early stopping' },
    json: { help: 'Print the figures as JSON' },
  },
  notes:
    'Give --gained and --lost, or --baseline and --effect, or the RUN of a graded pilot, whose design sets the defaults.',
  example: 'armslength power --gained 0.15 --lost 0.05\narmslength power runs/pilot --effect 0.05 --cases 200',
  async run([dir], flags, terminal) {
    const numbers = readNumbers(flags);
    if (!dir && flags.arm !== undefined) {
      throw badInput("--arm names an arm of a pilot; give the pilot's run folder too");
    }
    const { pool, plan, pilot, noiseMeasured } = dir ? await piloted(dir, flags.arm, numbers) : stated(numbers);
    const advice = advise({ ...pool, noise: numbers.noise ?? pool.noise }, {
      repeats: numbers.repeats ?? plan?.repeats ?? 1,
      margin: numbers.margin ?? plan?.margin,
      comparisons: (numbers.arms ?? plan?.arms.length ?? 2) - 1,
      stopEarly: flags['stop-early'] ?? plan?.stopEarly ?? false,
      power: numbers.power ?? 0.8,
      cases: numbers.cases,
    });
    const answer = { ...advice, noiseAssumed: numbers.noise === undefined && !noiseMeasured, pilot };
    const rounded = (_: string, value: unknown) => typeof value === 'number' ? Number(value.toFixed(10)) : value;
    await terminal.print(flags.json ? `${JSON.stringify(answer, rounded, 2)}\n` : inert(adviceText(answer)));
  },
});

await runIfMain(import.meta, command);
