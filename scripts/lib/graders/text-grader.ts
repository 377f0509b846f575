// What the graders that only read an answer's text have in common.
import * as z from 'zod';
import type { GraderResult } from '../records/grades.ts';
import type { Case } from '../records/plan.ts';
import type { KindSettings } from '../records/settings.ts';
import { clip } from '../words.ts';
import { acceptedBy } from './matching.ts';
import type { GraderFacts } from './types.ts';

export const textGraderFacts = (settings: KindSettings): Omit<GraderFacts, 'version' | 'keyProblem' | 'open'> => ({
  keyVariables: [],
  command: undefined,
  runsProgram: false,
  callsModel: false,
  isRepeatable: () => true,
  needsAnswer: true,
  runsChecks: false,
  findsNearMisses: true,
  templates: [],
  validator: undefined,
  pin: () => settings,
});

export const CUT_IT_OUT = 'cut the answer out of a longer key with `answerPattern`';
export const NO_ANSWER = 'has an empty key; give it an `answer`, or name that column with `columns: { answer: NAME }`';

/** The first problem with any of a case's accepted answers, of which it must have one. */
export function answerProblem({ key }: Case, problemOf?: (answer: string) => string | undefined): string | undefined {
  if (key.answer === undefined) return NO_ANSWER;
  return problemOf && acceptedBy(key).map(problemOf).find(Boolean);
}

export const Pick = z.enum(['first', 'last', 'only']).default('last');

/** Grades the one match that the plan picks. Matches that disagree are flagged, and fail under `only`. */
export function gradePicked(
  matches: string[],
  pick: z.infer<typeof Pick>,
  isRight: (match: string) => boolean,
): GraderResult {
  if (!matches.length) return { outcome: 'wrong', detail: 'nothing in the answer has the expected form' };
  const picked = matches.at(pick === 'first' ? 0 : -1)!;
  const conflict = matches.some((match) => match !== picked) || undefined;
  const outcome = !(conflict && pick === 'only') && isRight(picked) ? 'correct' : 'wrong';
  return { outcome, extracted: clip(picked, 200), conflict };
}
