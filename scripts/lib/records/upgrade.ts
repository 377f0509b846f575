// Reads what an earlier release stored as today's records. The files stay as they are, so their hashes still hold.
// Rows, judgements and grades of version 1 need no step: version 2 only adds optional fields to them.
import * as z from 'zod';
import { conform } from './parse.ts';

const Kind = z.looseObject({ type: z.string() });

const Plan1 = z.looseObject({
  imported: z.string().optional(),
  grader: Kind,
  arms: z.array(z.looseObject({ generator: Kind })),
});

/** Version 1 had one grader, and did not state its methods. Each of them was at its first version. */
function planFrom1(stored: unknown, place: string): object {
  const { grader, ...plan } = conform(Plan1, stored, place);
  return {
    ...plan,
    format: 'armslength/plan/2',
    graders: [{ name: grader.type, required: true, settings: grader }],
    methods: {
      generators: plan.arms.map(({ generator }) => `${generator.type}/1`),
      graders: [`${plan.imported ? 'imported' : grader.type}/1`],
      analysis: 'paired/1',
    },
  };
}

const Report1 = z.looseObject({
  stoppedAfter: z.unknown().optional(),
  arms: z.array(z.looseObject({ generator: z.string() })),
  comparisons: z.array(z.looseObject({ verdict: z.string() })),
});

/** Version 1 stored its caveats as sentences and had no `facts`. Those sentences stay in `limits`, as they were. */
function reportFrom1(stored: unknown, place: string): object {
  const report = conform(Report1, stored, place);
  return {
    ...report,
    format: 'armslength/report/2',
    stopped: report.stoppedAfter === undefined ? undefined : 'decided',
    arms: report.arms.map((arm) => ({ ...arm, replayed: arm.generator === 'recorded' || undefined })),
    comparisons: report.comparisons.map((comparison) => ({
      ...comparison,
      decision: { measure: 'correct', scope: 'similar', verdict: comparison.verdict },
    })),
  };
}

/** The first step of each list reads version 1, the second version 2, and so on. */
const STEPS = { plan: [planFrom1], report: [reportFrom1] };

export const upgrade = (kind: keyof typeof STEPS, stored: unknown, version: number, place: string): unknown =>
  STEPS[kind].slice(version - 1).reduce((value, step) => step(value, place), stored);
