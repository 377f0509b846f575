// The reply's answer is the key or an alias, apart from what cannot change its meaning.
import * as z from 'zod';
import { marksIn } from '../replies/marks.ts';
import { choiceIn, layersOf, readingsOf, statedChoice } from '../replies/text-answer.ts';
import { clip, quoted } from '../words.ts';
import { acceptedBy, matchesAny } from './matching.ts';
import { answerProblem, CUT_IT_OUT, NO_ANSWER, textGraderFacts } from './text-grader.ts';
import type { Graded, GraderFacts } from './types.ts';

const Settings = z.strictObject({ type: z.literal('exact') });
const ONLY_QUOTES = /^["'`\s]{2,}$/;
const OPTION = /^\(?([A-Za-z])\)?$/;

function keyProblem(answer: string): string | undefined {
  if (ONLY_QUOTES.test(answer)) return NO_ANSWER;
  const isWorked = answer.includes('\n') && marksIn(answer).some(({ isFinal }) => isFinal) && !/^\s*[{<]/.test(answer);
  return isWorked ? `has the answer ${quoted(answer)}, which is a worked solution; ${CUT_IT_OUT}` : undefined;
}

const opensWithOption = (text: string): boolean => /^\W*([A-Z]\b(?! (?!and)[a-z]{3})|option )/.test(text);

const chosenOption = (reply: string, readings: string[]): string | undefined =>
  readings.map(choiceIn).find(Boolean) ?? (opensWithOption(readings[0]) ? undefined : statedChoice(reply));

function grade(answer: string, accepted: string[]): Graded {
  if (matchesAny(answer, accepted)) return { outcome: 'correct' };
  if (/^[a-z\d]*$/.test(answer)) return { outcome: 'wrong' };
  const letters = accepted.flatMap((key) => OPTION.exec(key)?.[1] ?? []);
  const readings = readingsOf(answer, letters.length ? opensWithOption : undefined);
  const choice = letters.length ? chosenOption(answer, readings) : undefined;
  const matching = readings.find((reading) => matchesAny(reading, accepted)),
    isRight = choice ? matchesAny(choice, letters) : matching;
  const extracted = choice ?? layersOf(matching ?? readings.at(-1)!).at(-1)!;
  return {
    outcome: isRight ? 'correct' : 'wrong',
    extracted: extracted === answer.trim() ? undefined : clip(extracted, 200),
  };
}

export const exact = {
  settings: Settings,
  describe: (settings: z.infer<typeof Settings>): GraderFacts => ({
    ...textGraderFacts(settings),
    version: 2,
    keyProblem: (kase) => answerProblem(kase, keyProblem),
    open: () => ({ grade: ({ answer }, { key }) => grade(answer, acceptedBy(key)) }),
  }),
};
