import { acceptedBy, matchesAny } from './exact.ts';
import { inTime, PATTERN_SECONDS } from './regex-timeout.ts';
import { judgePicked } from './pick.ts';
import type { OpenGrader, Verdict } from './types.ts';

const STUCK: Verdict = {
  outcome: 'ungradable',
  detail: `the pattern did not finish in ${PATTERN_SECONDS} s; simplify it`,
};

/** With a pattern, what it captures is compared with the key. Without one, each case's answer is the pattern. */
export const open: OpenGrader<'regex'> = ({ pattern, flags = '', pick }) => {
  const extractor = pattern && new RegExp(pattern, `${flags}g`);
  function judge(answer: string, accepted: string[]): Verdict {
    if (!extractor) {
      return { outcome: accepted.some((own) => new RegExp(own, flags).test(answer)) ? 'correct' : 'wrong' };
    }
    const matches = [...answer.matchAll(extractor)].map(([whole, ...groups]) =>
      groups.find((group) => group !== undefined) ?? whole
    );
    return judgePicked(matches, pick, (match) => !accepted.length || matchesAny(match, accepted));
  }
  return { grade: ({ answer }, { key }) => inTime(() => judge(answer, acceptedBy(key))) ?? STUCK };
};
