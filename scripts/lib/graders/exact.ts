// The answer is the key or an alias, apart from what cannot change its meaning.
import * as z from 'zod';
import { acceptedBy, matchesAny } from './matching.ts';
import { answerProblem, NO_ANSWER, textGraderFacts } from './text-grader.ts';
import type { GraderFacts } from './types.ts';

const Settings = z.strictObject({ type: z.literal('exact') });
const ONLY_QUOTES = /^["'`\s]{2,}$/;

export const exact = {
  settings: Settings,
  describe: (settings: z.infer<typeof Settings>): GraderFacts => ({
    ...textGraderFacts(settings),
    version: 1,
    keyProblem: (kase) => answerProblem(kase, (answer) => ONLY_QUOTES.test(answer) ? NO_ANSWER : undefined),
    open: () => ({
      grade: ({ answer }, { key }) => ({ outcome: matchesAny(answer, acceptedBy(key)) ? 'correct' : 'wrong' }),
    }),
  }),
};
