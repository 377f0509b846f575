import * as z from 'zod';
import type { GraderResult } from '../records/grades.ts';
import { clip } from '../words.ts';

const Printed = z.object({
  correct: z.boolean().optional(),
  score: z.number().min(0).max(1).optional(),
  reason: z.string().nullish(),
  parsed: z.boolean().optional(),
}).refine(({ correct, score }) => correct === undefined ? score !== undefined : score !== Number(!correct));

/** Reads `{correct, score?, reason?}`. A word in prose is no verdict, and nor is one that its score contradicts. */
export function readVerdict(value: unknown): GraderResult | undefined {
  const printed = Printed.safeParse(value).data;
  if (!printed) return undefined;
  const { score, correct = score === 1, reason, parsed } = printed;
  return { outcome: correct ? 'correct' : 'wrong', score, detail: reason ? clip(reason, 2000) : undefined, parsed };
}
