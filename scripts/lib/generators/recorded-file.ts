// Reads a file of saved replies.
import * as z from 'zod';
import { badInput } from '../errors.ts';
import { checkNesting, isFields, readEntries } from '../input/entries.ts';
import { Amount, cellList, Flag, Id, listOf, Whole } from '../input/typed.ts';
import { validate } from '../input/validate.ts';
import { LIMITS, mebibytes } from '../limits.ts';
import { AdapterReply } from './adapter-reply.ts';
import type { SavedReply } from './types.ts';

export interface Saved extends SavedReply {
  reply: AdapterReply;
}

const tokens = Whole.nullish();
const Line = z.object({
  case: Id,
  arm: Id,
  repeat: Whole.refine((repeat) => repeat > 0, 'repeats are counted from 1').default(1),
  round: Whole.optional(),
  answer: z.string().optional(),
  evidence: listOf(z.string()).optional(),
  refused: Flag.optional(),
  cutoff: Flag.optional(),
  error: z.string().optional(),
  model: z.string().optional(),
  usage: z.object({
    inputTokens: tokens,
    outputTokens: tokens,
    cachedTokens: tokens,
    reasoningTokens: tokens,
    toolCalls: tokens,
  })
    .optional(),
  costusd: Amount.optional(),
  ms: Amount.optional(),
});

/** Also takes the layout `{conditions: {ARM: {CASE: answer}}}`. */
function unwrap(value: unknown): unknown {
  if (!isFields(value) || !isFields(value.conditions)) return value;
  const model = typeof value.generator === 'string' ? value.generator : undefined;
  return Object.entries(value.conditions).flatMap(([arm, answers]) =>
    Object.entries(answers ?? {}).map(([id, answer]) => ({ case: id, arm, answer, ...(model && { model }) }))
  );
}

export function* readRecorded(path: string): Generator<Saved> {
  let hasAnswers = false;
  for (const { fields, native, place } of readEntries(path, ['case', 'arm', 'repeat', 'answer'], unwrap)) {
    if (!native) fields.evidence = cellList(fields.evidence);
    if (!native) checkNesting(fields, place);
    fields.costusd ??= fields['cost usd'] ?? fields.cost_usd;
    const { case: id, arm, repeat, round, costusd, ...reply } = validate(Line, fields, place);
    if ((reply.answer?.length ?? 0) > LIMITS.outputBytes) {
      throw badInput(`${place}: the answer is over the limit of ${mebibytes(LIMITS.outputBytes)}; shorten it`);
    }
    hasAnswers ||= reply.answer !== undefined || Boolean(native);
    // An empty cell, or a null, is an empty answer.
    if (!native || native.answer === null) reply.answer ??= '';
    yield { case: id, arm, repeat, round, place, reply: validate(AdapterReply, { ...reply, costUsd: costusd }, place) };
  }
  if (!hasAnswers) throw badInput(`${path}: there are no answers; the columns are case, arm, repeat and answer`);
}
