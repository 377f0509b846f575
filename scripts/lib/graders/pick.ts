import { clip } from '../words.ts';
import type { Verdict } from './types.ts';

/** Judges the one match that the plan picks. Matches that disagree are flagged, and fail under `only`. */
export function judgePicked(
  matches: string[],
  pick: 'first' | 'last' | 'only',
  isRight: (match: string) => boolean,
): Verdict {
  if (!matches.length) return { outcome: 'wrong', detail: 'nothing in the answer has the expected form' };
  const picked = matches.at(pick === 'first' ? 0 : -1)!;
  const conflict = matches.some((match) => match !== picked) || undefined;
  const outcome = !(conflict && pick === 'only') && isRight(picked) ? 'correct' : 'wrong';
  return { outcome, extracted: clip(picked, 200), conflict };
}
