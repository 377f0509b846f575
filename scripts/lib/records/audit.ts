// What a transcript and a workspace's changes show: for one trial in its grade, and for one arm in the report.
import * as z from 'zod';

const whole = z.int().min(0);
const Counts = z.record(z.string(), whole);

/**
 * - `seen`: a canary, or the text of a reference or a check. It makes the run not valid.
 * - `hiddenPath`: a call named a hidden file. `outside`: a call is not on the allow-list.
 * - `collision`: a change was overwritten by a hidden file. `stray`: a change is outside the allowed paths.
 */
export const FINDINGS = ['seen', 'hiddenPath', 'outside', 'collision', 'stray'] as const;
export type Finding = typeof FINDINGS[number];

export const TrialAudit = z.object({
  /** Tool calls by kind, and by tool under test. Both are absent when there is no transcript. */
  calls: Counts.optional(),
  used: Counts.optional(),
  findings: z.array(z.object({ kind: z.enum(FINDINGS), count: whole, first: z.string() })),
});
export type TrialAudit = z.infer<typeof TrialAudit>;

export const ArmAudit = z.object({
  rows: whole,
  /** The rows whose tool calls are known. */
  transcripts: whole,
  calls: Counts,
  used: z.array(z.object({ tool: z.string(), rows: whole, calls: whole })),
  findings: z.array(z.object({
    kind: z.enum(FINDINGS),
    count: whole,
    rows: whole,
    first: z.object({ case: z.string(), repeat: whole, what: z.string() }),
  })),
});
export type ArmAudit = z.infer<typeof ArmAudit>;
