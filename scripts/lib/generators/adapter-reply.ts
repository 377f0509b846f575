import * as z from 'zod';
import { CallFailure } from '../host/call-failure.ts';
import type { Answered } from './types.ts';

const amount = z.number().min(0).nullish().transform((value) => value ?? undefined);

/** What an adapter prints, and what a line of recorded answers holds. */
export const AdapterReply = z.object({
  answer: z.string().nullish(),
  evidence: z.array(z.string()).nullish(),
  refused: z.boolean().nullish(),
  cutoff: z.boolean().nullish(),
  error: z.string().nullish(),
  model: z.string().nullish(),
  usage: z.object({
    inputTokens: amount,
    outputTokens: amount,
    cachedTokens: amount,
    reasoningTokens: amount,
    toolCalls: amount,
  })
    .nullish(),
  costUsd: amount,
  ms: amount,
}).refine(
  (reply) => reply.answer !== undefined || reply.refused || reply.cutoff || reply.error,
  'there is no "answer"',
);
export type AdapterReply = z.infer<typeof AdapterReply>;

export function fromAdapter(
  { answer, evidence, refused, cutoff, error, model, usage, costUsd, ms }: AdapterReply,
): Answered {
  const spend = { ...usage, costUsd, ms };
  if (error) throw new CallFailure('error', error, { spend });
  const ended = refused ? 'refused' : cutoff ? 'cutoff' : undefined;
  return { answer: answer ?? '', evidence: evidence ?? undefined, ended, model: model ?? undefined, spend };
}
