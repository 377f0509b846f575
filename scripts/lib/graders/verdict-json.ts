import * as z from 'zod';
import { clip } from '../words.ts';
import type { Verdict } from './types.ts';

const Printed = z.object({
  correct: z.boolean().optional(),
  score: z.number().min(0).max(1).optional(),
  reason: z.string().nullish(),
  parsed: z.boolean().optional(),
}).refine(({ correct, score }) => correct === undefined ? score !== undefined : score !== Number(!correct));

/** Reads `{correct, score?, reason?}`. A verdict is a validated field, never a word found in prose, and one that its score contradicts is none. */
export function readVerdict(value: unknown): Verdict | undefined {
  const printed = Printed.safeParse(value).data;
  if (!printed) return undefined;
  const { score, correct = score === 1, reason, parsed } = printed;
  return { outcome: correct ? 'correct' : 'wrong', score, detail: reason ? clip(reason, 2000) : undefined, parsed };
}
