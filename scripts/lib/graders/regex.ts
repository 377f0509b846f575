// With a pattern, what it captures is compared with the key. Without one, each case's answer is the pattern.
import * as z from 'zod';
import type { GraderResult } from '../records/grades.ts';
import type { Case } from '../records/plan.ts';
import { compiles, Pattern } from '../records/settings.ts';
import { quoted } from '../words.ts';
import { acceptedBy, matchesAny } from './matching.ts';
import { PATTERN_SECONDS, withRegexTimeout } from './regex-timeout.ts';
import { answerProblem, gradePicked, Pick, textGraderFacts } from './text-grader.ts';
import type { Grader, GraderFacts } from './types.ts';

const Settings = z.strictObject({
  type: z.literal('regex'),
  pattern: Pattern.optional(),
  flags: z.string().regex(/^i?m?s?u?$/, 'use any of i, m, s and u, in that order').optional(),
  pick: Pick,
}).refine(({ pattern = '', flags }) => compiles(pattern, flags), 'the pattern is not valid with these flags; fix it');
type Settings = z.infer<typeof Settings>;

const STUCK: GraderResult = {
  outcome: 'ungradable',
  detail: `the pattern did not finish in ${PATTERN_SECONDS} s; simplify it`,
};

function patternProblem(source: string, flags?: string): string | undefined {
  const pattern = `has the pattern ${quoted(source)}`;
  if (!compiles(source, flags)) return `${pattern}, which is not a valid regular expression; fix it`;
  return new RegExp(source, flags).test('') ? `${pattern}, which matches anything; tighten it` : undefined;
}

function keyProblem(kase: Case, { pattern, flags }: Settings): string | undefined {
  if (!pattern) return answerProblem(kase, (answer) => patternProblem(answer, flags));
  // A pattern that captures nothing may be the whole test, and then it needs no key.
  const captures = new RegExp(`${pattern}|`).exec('')!.length > 1;
  return captures ? answerProblem(kase) : undefined;
}

function open({ pattern, flags = '', pick }: Settings): Grader {
  const extractor = pattern && new RegExp(pattern, `${flags}g`);
  function grade(answer: string, accepted: string[]): GraderResult {
    if (!extractor) {
      return { outcome: accepted.some((own) => new RegExp(own, flags).test(answer)) ? 'correct' : 'wrong' };
    }
    const matches = [...answer.matchAll(extractor)].map(([whole, ...groups]) =>
      groups.find((group) => group !== undefined) ?? whole
    );
    return gradePicked(matches, pick, (match) => !accepted.length || matchesAny(match, accepted));
  }
  return { grade: ({ answer }, { key }) => withRegexTimeout(() => grade(answer, acceptedBy(key))) ?? STUCK };
}

export const regex = {
  settings: Settings,
  describe: (settings: Settings): GraderFacts => ({
    ...textGraderFacts(settings),
    version: 1,
    keyProblem: (kase) => keyProblem(kase, settings),
    open: () => open(settings),
  }),
};
