// The versions that a run folder states: of its files' formats, and of the methods that made its results.
import { badInput, tampered } from '../errors.ts';
import { quoted } from '../words.ts';

const nameOf = (label: string): string => label.replace(/\/\d+$/, '');

/** The number in a label such as `exact/2`. */
export const versionOf = (label: string): number => Number(/\/([1-9]\d*)$/.exec(label)?.[1]);

export const atVersion = (label: string, version: number): string => `${nameOf(label)}/${version}`;

/** Versions count up from 1, so a release knows every one up to its newest. */
const isReleased = (label: string, newest: string): boolean =>
  nameOf(label) === nameOf(newest) && versionOf(label) <= versionOf(newest);

/** Refuses a file of another kind, or of a later release. Gives its version. */
export function checkFormat(value: unknown, newest: string, place: string): number {
  const found = String((value as { format?: unknown } | undefined)?.format);
  if (isReleased(found, newest)) return versionOf(found);
  const next = nameOf(found) === nameOf(newest) ? 'upgrade armslength' : 'the stages go plan, run, grade, analyze';
  throw badInput(`${place}: expected ${newest} but found ${quoted(found)}; ${next}`);
}

/** Refuses a method that no release has had, since nothing could check what it gives. */
export function checkMethod(found: string | undefined, newest: string, place: string): void {
  if (found !== undefined && isReleased(found, newest)) return;
  throw tampered(
    `${place} names the method ${quoted(found ?? '')}, which no release up to this one has had (its newest is ` +
      `${newest}); upgrade armslength, or restore the file from a good copy`,
  );
}

/** A run with several graders states their methods in one label. */
export const joinMethods = (methods: string[]): string => methods.join('+');
export const splitMethods = (label?: string): string[] => String(label).split('+');
