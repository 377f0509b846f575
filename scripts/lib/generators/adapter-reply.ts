import * as z from 'zod';
import { CallFailure } from '../host/call-failure.ts';
import { isFields } from '../input/entries.ts';
import { tryJson } from '../records/parse.ts';
import { answerAsText } from '../replies/json.ts';
import type { Answered } from './types.ts';

const amount = z.number().min(0).nullish().transform((value) => value ?? undefined);

/** What an adapter prints, and what a line of recorded answers holds. */
export const AdapterReply = z.object({
  answer: z.unknown().transform((given) => typeof given === 'string' || given === null ? given : JSON.stringify(given))
    .optional(),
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

/** The JSON that an adapter printed. Libraries print notices before and after it, so the last reply among them counts. */
export function printedReply(stdout: string): unknown {
  const whole = tryJson(answerAsText(stdout));
  if (whole !== undefined) return whole;
  const objects = stdout.match(/\{ ?".*\}|^\{\s*$[^]*?^\}/gm) ?? [];
  const isReply = (value: unknown): boolean =>
    isFields(value) && ['answer', 'refused', 'cutoff'].some((key) => key in value);
  const values = objects.map((text) => tryJson(answerAsText(text)));
  return values.findLast(isReply) ?? values.at(-1);
}

export function fromAdapter(
  { answer, evidence, refused, cutoff, error, model, usage, costUsd, ms }: AdapterReply,
): Answered {
  const spend = { ...usage, costUsd, ms };
  if (error) throw new CallFailure('error', error, { spend });
  const ended = refused ? 'refused' : cutoff ? 'cutoff' : undefined;
  return { answer: answer ?? '', evidence: evidence ?? undefined, ended, model: model ?? undefined, spend };
}
