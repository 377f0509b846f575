import * as z from 'zod';
import { Reply } from './rows.ts';
import { Hash } from './settings.ts';
import { Spend } from './spend.ts';

export const JUDGEMENTS_FORMAT = 'armslength/judgements/1';

/** One call to a judge, known by the hash of what it was asked. */
export const Judgement = z.object({
  type: z.literal('judgement'),
  request: Hash,
  reply: Reply.optional(),
  error: z.string().optional(),
  spend: Spend,
});
export type Judgement = z.infer<typeof Judgement>;
