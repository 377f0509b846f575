import type { Expectation } from '../records/expectations.ts';

/** A case as it is written to cases.yaml. `files` maps each path in the workspace to its source on this machine. */
export interface SkillCase {
  id: string;
  stratum?: string;
  prompt: string;
  files?: Record<string, string>;
  expectations: Expectation[];
}

export interface Reading {
  skill: { dir: string; name: string };
  /** Whether a case's own script may be run, to make its files. */
  scaffold?: boolean;
  /** Tells the user of something that could not be carried over. */
  say(text: string): void;
}

export function leaveOut(what: string, why: string, { say }: Reading): [] {
  say(`Left out ${what}: ${why}.`);
  return [];
}
