import type { GraderSpec } from '../records/settings.ts';
import type { Grader, GraderContext, OpenGrader } from './types.ts';

interface Kind<T> {
  /** Raise it whenever the same row could get another grade, or the same grade other bytes. */
  version: number;
  load(): Promise<{ open: OpenGrader<T> }>;
}

const KINDS: { [T in GraderSpec['type']]: Kind<T> } = {
  exact: { version: 1, load: () => import('./exact.ts') },
  number: { version: 1, load: () => import('./number.ts') },
  regex: { version: 1, load: () => import('./regex.ts') },
  command: { version: 1, load: () => import('./command.ts') },
  dom: { version: 1, load: () => import('./dom.ts') },
  judge: { version: 1, load: () => import('./judge.ts') },
};

export const methodOf = ({ type }: GraderSpec): string => `${type}/${KINDS[type].version}`;

/** Whether grading runs something that a run folder chooses, outside our own containment. */
export const executes = (spec: GraderSpec): boolean =>
  spec.type === 'command' || (spec.type === 'dom' && spec.engine === 'chromium');

export async function openGrader(spec: GraderSpec, context: GraderContext): Promise<Grader> {
  const { open } = await KINDS[spec.type].load();
  return (open as OpenGrader<GraderSpec['type']>)(spec, context);
}
