// Decides, without running anything, whether a commit could make a task.
import { fingerprintOf, isOnlyFormatting, pathsOf, readChange, sizeOf } from './change.ts';
import { type Commit, mergedBy, type Repository, subjectOf } from './history.ts';
import { roleOf } from './paths.ts';
import { saysEnough, taskText } from './task-text.ts';
import { unstatedNames } from './unstated-names.ts';

export interface MinedCase {
  id: string;
  task: string;
  /** The parent of the fix. */
  commit: string;
  checks: { git: string; paths: string[] };
  reference: { git: string };
  stratum?: string;
  /** Names that the tests need and the task does not give. The prompt does not use this variable. */
  unstatedNames?: string;
}

export interface Candidate {
  commit: Commit;
  kase: MinedCase;
  fingerprint: string;
}

const MOST_CODE_FILES = 15;
const MOST_CODE_LINES = 500;
const MOST_TEST_FILES = 100;
const MOST_MERGED_COMMITS = 10;

export const SPLIT_MERGE = 'merges several changes, which are taken one by one';
const TOO_LARGE = 'is too large for one task';

const BOT = /^(dependabot|renovate|greenkeeper|snyk-bot|depfu|pyup|pre-commit-ci|github-actions)\b/i;
const BUMP =
  /^(\w+\(deps(-dev)?\)|(\w+: )?(bump|upgrade|update) (\S+ (from|to) v?\d|(dev ?)?dep(s|endenc))|\[(dev )?deps\])/i;
const REVERT = /^(\W*revert\W+["'`]|revert(\(.*\))?:)|^This reverts commit/im;
/** The main line was merged into other work, or one long-lived branch into another. */
const CATCH_UP = /^Merge (remote-tracking )?branch '(\w+\/)?(main|master|trunk|dev|develop|stable)'/;

function problemWithFiles({ folder }: Repository, commit: Commit): string | undefined {
  const code = pathsOf(commit, 'code'), tests = pathsOf(commit, 'test');
  const inside = commit.files.filter(({ path }) => path.startsWith(folder));
  if (folder && !inside.length) return `changes nothing in ${folder}`;
  if (!inside.some(({ path }) => roleOf(path) === 'code')) return 'changes no code';
  if (!commit.files.some(({ path, status }) => status !== 'D' && roleOf(path) === 'test')) return 'changes no tests';
  if (code.length > MOST_CODE_FILES || tests.length > MOST_TEST_FILES) return TOO_LARGE;
  if ([...code, ...tests].some((path) => path.includes('\ufffd'))) return 'changes a file whose name is not UTF-8';
}

/** The commits of a merged branch, oldest first, or nothing if they are not one piece of work. */
async function branchOf(repository: Repository, merge: Commit): Promise<Commit[] | undefined> {
  if (merge.parents.length > 2 || CATCH_UP.test(merge.message)) return undefined;
  const commits: Commit[] = [];
  for await (const commit of mergedBy(repository, merge)) {
    commits.unshift(commit);
    if (commits.length > MOST_MERGED_COMMITS) return undefined;
  }
  return commits;
}

/** Gives a candidate, or the reason why the commit is none. The cheapest questions come first. */
export async function screen(repository: Repository, commit: Commit): Promise<Candidate | string> {
  const { hash, parents } = commit, isMerge = parents.length > 1;
  if (!parents.length) return 'has no parent: it is the first commit, or the edge of a shallow clone';
  if (BOT.test(commit.author) || BUMP.test(subjectOf(commit))) return 'is an update of dependencies, or by a bot';
  if (REVERT.test(commit.message)) return 'is a revert';
  const problem = problemWithFiles(repository, commit);
  if (problem) return isMerge && problem === TOO_LARGE ? SPLIT_MERGE : problem;

  const branch = isMerge ? await branchOf(repository, commit) : [];
  if (!branch) return SPLIT_MERGE;
  const change = await readChange(repository, commit);
  if (isOnlyFormatting(change)) return 'only moves, formats or comments code';
  if (sizeOf(change.code) > MOST_CODE_LINES) return isMerge ? SPLIT_MERGE : TOO_LARGE;
  const task = taskText([commit, ...branch], change.code);
  if (!saysEnough(task)) return 'has a message that says too little, or whose title holds the fix';

  const names = await unstatedNames(repository, commit, change, task);
  const kase: MinedCase = {
    id: hash.slice(0, 10),
    task,
    ...(names.length > 0 && { stratum: 'unstated-names', unstatedNames: names.join(', ') }),
    commit: parents[0],
    checks: { git: hash, paths: pathsOf(commit, 'test') },
    reference: { git: hash },
  };
  return { commit, kase, fingerprint: fingerprintOf(change) };
}
