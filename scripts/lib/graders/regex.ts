// With a pattern, what it captures is compared with the key. Without one, each case's answer is the pattern.
import * as z from 'zod';
import type { GraderResult } from '../records/grades.ts';
import type { Case } from '../records/plan.ts';
import { compiles, Pattern } from '../records/settings.ts';
import { ownPart, withoutEmphasis } from '../replies/marks.ts';
import { layersOf, readingsOf } from '../replies/text-answer.ts';
import { quoted } from '../words.ts';
import { acceptedBy, matchesAny } from './matching.ts';
import { PATTERN_SECONDS, withRegexTimeout } from './regex-timeout.ts';
import { answerProblem, CUT_IT_OUT, gradePicked, Pick, textGraderFacts } from './text-grader.ts';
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

const hasCapture = (pattern: string): boolean => new RegExp(`${pattern}|`).exec('')!.length > 1;

/** Whether a pattern is about Markdown or brackets itself, so that they must stay in the text. */
const seesStyling = (source: string): boolean => /\\[*(]|\[[^\]]*[*(]|`/.test(source);

/** The reply without emphasis, wide letters and brackets round an option, and with the pattern's words in its own case. */
function unstyled(reply: string, pattern: string): string {
  if (seesStyling(pattern)) return reply;
  const words = pattern.replace(/\\.|\[[^\]]*\]|\((?!\?)[^()]*\)/g, ' ').match(/[A-Za-z]{3,}/g) ?? [];
  const plain = withoutEmphasis(reply).replace(/\(([A-Za-z])\)/g, '$1').replace(
    /：/g,
    pattern.includes('：') ? '：' : ': ',
  );
  return words.reduce((text, word) => text.replace(new RegExp(`\\b${word}\\b`, 'gi'), word), plain);
}

/** What the pattern captures. A letter that starts a word is no option, and one followed by another is a hedge. */
function capturesIn(text: string, extractor: RegExp): string[] {
  return [...text.matchAll(extractor)].flatMap((match) => {
    const [whole, ...groups] = match, captured = groups.find((group) => group !== undefined) ?? whole;
    const rest = whole.endsWith(captured) ? text.slice(match.index + whole.length).slice(0, 40) : '';
    if (/^[A-Za-z]$/.test(captured) && /^[a-z]/.test(rest)) return [];
    return captured + (/^,? or (?!so\b)\S+/.exec(rest)?.[0] ?? '');
  });
}

function keyProblem(kase: Case, { pattern, flags = '' }: Settings): string | undefined {
  if (!pattern) return answerProblem(kase, (answer) => patternProblem(answer, flags));
  // A pattern that captures nothing may be the whole test, and then it needs no key.
  if (!hasCapture(pattern)) return undefined;
  return answerProblem(kase, (answer) => {
    const [found] = /\s/.test(answer) && withRegexTimeout(() => capturesIn(answer, new RegExp(pattern, `${flags}g`))) ||
      [];
    if (found === undefined || matchesAny(found, acceptedBy(kase.key))) return undefined;
    return `has the answer ${quoted(answer)}, which fails against itself: the pattern takes only ${
      quoted(found)
    }; ${CUT_IT_OUT}`;
  });
}

function open({ pattern, flags = '', pick }: Settings): Grader {
  const extractor = pattern && new RegExp(pattern, `${flags}g`);
  const captures = pattern && hasCapture(pattern);
  function grade(answer: string, accepted: string[]): GraderResult {
    if (!extractor) {
      const readings = (own: string): string[] =>
        seesStyling(own) ? [] : readingsOf(answer).flatMap((reading) => layersOf(reading));
      const fits = (own: string): boolean =>
        new RegExp(own, flags).test(answer) || readings(own).some((reading) => new RegExp(own, flags).test(reading));
      return { outcome: accepted.some(fits) ? 'correct' : 'wrong' };
    }
    // Without a capture the pattern tests the reply's form, which is then left as it is.
    const reply = captures ? ownPart(answer) : answer,
      plain = captures ? capturesIn(unstyled(reply, pattern), extractor) : [];
    const matches = plain.length ? plain : capturesIn(reply, extractor);
    return gradePicked(matches, pick, (match) => !accepted.length || matchesAny(match, accepted));
  }
  return { grade: ({ answer }, { key }) => withRegexTimeout(() => grade(answer, acceptedBy(key))) ?? STUCK };
}

export const regex = {
  settings: Settings,
  describe: (settings: Settings): GraderFacts => ({
    ...textGraderFacts(settings),
    version: 2,
    keyProblem: (kase) => keyProblem(kase, settings),
    open: () => open(settings),
  }),
};
