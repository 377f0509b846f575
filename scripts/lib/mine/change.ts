// The lines that a commit adds and removes, in its code and in its tests.
import { git } from '../host/git.ts';
import { sha256 } from '../records/canonical.ts';
import type { Commit, Repository } from './history.ts';
import { type Role, roleOf } from './paths.ts';

/** Blank lines and comments are left out. */
export interface Lines {
  added: string[];
  removed: string[];
}

export interface Change {
  code: Lines;
  tests: Lines;
}

const COMMENT = /^\s*(\/\/|\/\*|\*(\s|\/|$)|#(\s|$)|$)/;

export const pathsOf = ({ files }: Commit, role: Role): string[] =>
  files.map(({ path }) => path).filter((path) => roleOf(path) === role);

async function linesOf(root: string, { hash, parents }: Commit, paths: string[]): Promise<Lines> {
  const args = ['diff-tree', '-r', '--find-renames', '--unified=0', parents[0], hash, '--', ...paths];
  const patch = await git(root, args, { env: { GIT_LITERAL_PATHSPECS: '1' } });
  const lines: Lines = { added: [], removed: [] };
  let isInHunk = false;
  for (const line of patch.split('\n')) {
    if (line.startsWith('diff ')) isInHunk = false;
    if (line.startsWith('@@')) isInHunk = true;
    if (!isInHunk || COMMENT.test(line.slice(1))) continue;
    if (line.startsWith('+')) lines.added.push(line.slice(1));
    if (line.startsWith('-')) lines.removed.push(line.slice(1));
  }
  return lines;
}

export async function readChange({ root }: Repository, commit: Commit): Promise<Change> {
  const [code, tests] = await Promise.all([
    linesOf(root, commit, pathsOf(commit, 'code')),
    linesOf(root, commit, pathsOf(commit, 'test')),
  ]);
  return { code, tests };
}

export const sizeOf = ({ added, removed }: Lines): number => added.length + removed.length;

const withoutLayout = (lines: string[]): string => lines.join('').replace(/[\s'"`;,()]/g, '');
const isSameText = ({ added, removed }: Lines): boolean => withoutLayout(added) === withoutLayout(removed);

/** A bracket or an indent can be a real fix, so the tests must be unchanged in the same way. */
export const isOnlyFormatting = ({ code, tests }: Change): boolean =>
  sizeOf(code) === 0 || (isSameText(code) && sizeOf(tests) > 0 && isSameText(tests));

/** The same for a commit and its cherry-pick. */
export const fingerprintOf = ({ code }: Change): string => sha256(JSON.stringify(code)).slice(0, 16);
