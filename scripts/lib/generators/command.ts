import * as z from 'zod';
import { firstIssue, tryJson } from '../records/parse.ts';
import { explain } from '../host/process.ts';
import { quoted } from '../words.ts';
import { answerAsText } from './reply.ts';
import { type Answered, CallFailure, type OpenGenerator } from './types.ts';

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

export const open: OpenGenerator<'command'> = (spec, site, arm) => ({
  async generate({ task, repeat, round, messages }) {
    const prompt = messages.at(-1)!.content;
    const input = { prompt, messages, case: task.id, repeat, round, clock: site.design.clock };
    const finished = await site.run(spec.command, { arm, task }, JSON.stringify(input), { verbatim: true });
    if (finished.fault === 'timeout') return { answer: '', ended: 'timeout' };
    if (finished.exit !== 0) throw new CallFailure('error', `the adapter ${explain(finished)}`);
    const printed = tryJson(answerAsText(finished.stdout)), reply = AdapterReply.safeParse(printed);
    if (reply.success) return fromAdapter(reply.data);
    const cause = printed === undefined ? 'not JSON' : firstIssue(reply.error);
    throw new CallFailure(
      'malformed',
      `the adapter printed ${quoted(finished.stdout)} (${cause}); print {"answer": "..."}`,
    );
  },
});
