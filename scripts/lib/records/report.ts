import * as z from 'zod';
import { ArmAudit } from './audit.ts';
import { canonical, stamp } from './canonical.ts';
import { OUTCOMES } from './grades.ts';
import { conform, readStamped } from './parse.ts';
import { trialId } from './rows.ts';
import { Hash } from './settings.ts';

export const REPORT_FORMAT = 'armslength/report/1';

const whole = z.int().min(0);
const known = z.number().nullable();
const Interval = z.tuple([z.number(), z.number()]);
const Counts = z.record(z.string(), whole);

/** An amount is null when no call reported it, and a lower bound when only some did. */
const Usage = z.object({
  calls: z.number(),
  toolCalls: z.number(),
  contextCalls: z.number(),
  inputTokens: known,
  outputTokens: known,
  cachedTokens: known,
  reasoningTokens: known,
  costUsd: known,
  seconds: known,
  callsWithoutTokens: z.number(),
  callsWithoutCost: z.number(),
});
export type Usage = z.infer<typeof Usage>;

const ArmResult = z.object({
  name: z.string(),
  /** Of all the arm's rows. The four figures after it are of the cases that are compared. */
  outcomes: z.record(z.enum(OUTCOMES), whole),
  correct: whole,
  scored: whole,
  rate: known,
  interval: Interval,
  usage: Usage,
});
export type ArmResult = z.infer<typeof ArmResult>;

/** The mean change in a row's use, over the cases where both arms reported it. */
const Change = z.object({ baseline: z.number(), difference: z.number(), interval: Interval.nullable() }).nullable();
export type Change = z.infer<typeof Change>;

const Test = z.object({
  cases: whole,
  gained: whole,
  lost: whole,
  difference: known,
  interval: Interval,
  p: z.number(),
  pUnadjusted: z.number(),
  verdict: z.enum(['better', 'worse', 'inconclusive']),
  testPassed: z.boolean(),
  intervalPassed: z.boolean(),
  nonInferior: z.boolean().optional(),
  bounds: Interval.optional(),
  overturned: z.boolean().optional(),
});

const Comparison = Test.extend({
  baseline: z.string(),
  arm: z.string(),
  /** Pairs of rows, by which of the two is correct. */
  pairs: z.object({ both: whole, gained: whole, lost: whole, neither: whole }),
  /** The first few cases that moved each way. */
  moved: z.object({ gained: z.array(z.string()), lost: z.array(z.string()) }),
  tokens: Change,
  seconds: Change,
  withNearMisses: Test.optional(),
});
export type Comparison = z.infer<typeof Comparison>;

const LoopResult = z.object({
  from: z.string(),
  changed: whole,
  fixed: whole,
  broken: whole,
  cosmetic: whole,
  stillWrong: whole,
  /** For each diagnostic code, what became of the answers that were changed after it was shown. */
  credit: z.array(z.object({ code: z.string(), fixed: whole, broken: whole, cosmetic: whole, stillWrong: whole })),
});
export type LoopResult = z.infer<typeof LoopResult>;

const Report = z.object({
  format: z.literal(REPORT_FORMAT),
  method: z.string(),
  plan: Hash,
  /** The hash of grades.jsonl. */
  input: Hash,
  name: z.string(),
  question: z.string().optional(),
  valid: z.boolean(),
  preregistered: z.boolean(),
  exploratory: z.string().optional(),
  smoke: z.literal(true).optional(),
  design: z.object({ cases: whole, repeats: whole, grader: z.string(), margin: z.number().optional() }),
  /** The number of cases after which the stopping rule ended the study. */
  stoppedAfter: whole.optional(),
  rows: z.object({ expected: whole, observed: whole, missing: whole, malformed: whole, unneeded: whole.optional() }),
  arms: z.array(ArmResult.extend({
    generator: z.string(),
    models: z.array(z.string()),
    tools: z.record(
      z.string(),
      z.object({ sha256: Hash, version: z.string().optional(), commit: z.string().optional() }),
    ),
    diagnostics: Counts.optional(),
    parsing: z.object({ answers: whole, parsed: whole, rate: z.number(), parsedButWrong: whole }).optional(),
    loop: LoopResult.optional(),
    audit: ArmAudit.optional(),
  })),
  comparisons: z.array(Comparison),
  strata: z.array(
    z.object({ name: z.string(), cases: whole, arms: z.array(ArmResult), comparisons: z.array(Comparison) }),
  ),
  /** The strata that some arm cannot do. */
  capabilities: z.array(z.object({
    stratum: z.string(),
    arms: z.array(z.object({ name: z.string(), supported: z.boolean(), correct: whole, rows: whole })),
  })),
  nearMisses: z.object({ count: whole, rows: z.array(z.object({ ...trialId, answer: z.string(), key: z.string() })) }),
  usage: Usage,
  judging: Usage.optional(),
  departures: z.array(z.string()),
  limits: z.array(z.string()),
});
export type Report = z.infer<typeof Report>;

/** Twelve digits hide the last bits, in which runtimes' logarithms may differ. */
const rounded = (_: string, value: unknown): unknown =>
  typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(12)) : value;

export const reportText = (report: Report): string => stamp(canonical(JSON.parse(JSON.stringify(report, rounded))));

export const parseReport = (text: string, place: string): Report =>
  conform(Report, readStamped(text, place, REPORT_FORMAT), place);
