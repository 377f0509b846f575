import { acceptedBy, matchesAny } from './exact.ts';
import { judgePicked } from './pick.ts';
import type { OpenGrader } from './types.ts';

/** With a pattern, what it captures is compared with the key. Without one, each case's answer is the pattern. */
export const open: OpenGrader<'regex'> = ({ pattern, flags = '', pick }) => {
  const extractor = pattern && new RegExp(pattern, `${flags}g`);
  return {
    grade({ answer }, { key }) {
      const accepted = acceptedBy(key);
      if (!extractor) {
        return { outcome: accepted.some((own) => new RegExp(own, flags).test(answer)) ? 'correct' : 'wrong' };
      }
      const matches = [...answer.matchAll(extractor)].map(([whole, ...groups]) =>
        groups.find((group) => group !== undefined) ?? whole
      );
      return judgePicked(matches, pick, (match) => !accepted.length || matchesAny(match, accepted));
    },
  };
};
