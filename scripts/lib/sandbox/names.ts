// Names that the sandbox and the audit must read in the same way.
import type { Tree } from '../records/plan.ts';

/** Stands in a transcript for a hidden folder of the machine that made it. */
export const HIDDEN = '<hidden>';

export const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Matches any of these paths, but not as part of a longer name. */
export const pathPattern = (paths: string[], flags?: string): RegExp =>
  new RegExp(
    `(?<![\\w.-])(?:${paths.map((path) => literal(path.replace(/(.)\/$/, '$1'))).join('|')})(?![\\w-])`,
    flags,
  );

export const skillsIn = (tree: Tree): { name: string; path: string }[] =>
  Object.keys(tree).flatMap((path) => {
    const name = /^\.(?:claude|agents|codex)\/skills\/([^/]+)\/SKILL\.md$/.exec(path)?.[1];
    return name ? { name, path } : [];
  });
