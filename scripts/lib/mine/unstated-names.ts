// Finds the names that an agent would have to guess to pass a task's tests.
import { parse } from 'node:path';
import { git } from '../host/git.ts';
import { type Change, pathsOf } from './change.ts';
import type { Commit, Repository } from './history.ts';
import { roleOf } from './paths.ts';

const NAME = /--[a-z][\w-]+|(?<![\w\\])[A-Za-z_]\w{2,}/g;
const TITLE = /\b(?:test|it|describe|context|suite|Run)[( ]\s*(['"`]).*?\1/g;
const DECLARATION = /\b(?:var|let|const|def|function|func|fn|class|for|as) +(\w+)|^\s*(\w+) +:?= /g;
/** A young repository may not have used these yet. */
const KEYWORDS = new Set(
  `async await catch class const def else export false for from function import let new null require return throw true
  try typeof undefined var while yield`.split(/\s+/),
);
/** Keeps a command line within the system's limit. */
const MOST_NAMES = 500;

const namesIn = (text: string): Set<string> => new Set(text.match(NAME));

/** The names that new test lines use, less their titles and what they declare for themselves. */
function namesUsedBy(lines: string[]): Set<string> {
  const used = namesIn(lines.map((line) => line.replace(TITLE, '')).join('\n'));
  for (const line of lines) {
    for (const [, declared, assigned] of line.matchAll(DECLARATION)) used.delete(declared ?? assigned);
  }
  return used;
}

function isGivenBy(task: string, name: string): boolean {
  // Prose may write a plain word in any case, but only the exact spelling gives `maxDepth`.
  const isPlainWord = /^([A-Z]?[a-z]+|[A-Z]+)$/.test(name);
  const escaped = name.replace(/^--/, '').replace(/[^\w-]/g, '.');
  return new RegExp(`(?<!\\w)${escaped}(?!\\w)`, isPlainWord ? 'i' : '').test(task);
}

async function absentFrom(root: string, commit: string, names: string[], paths: string[]): Promise<string[]> {
  if (!names.length) return [];
  const options = ['-I', '-h', '-o', '-w', '-F', '--no-color', '--no-line-number', '--no-column'];
  const args = ['grep', ...options, ...names.flatMap((name) => ['-e', name]), commit, '--', ...paths];
  // git grep also exits with a failure when it finds nothing, and then it gives no cause of its own.
  const output = await git(root, args, { env: { GIT_LITERAL_PATHSPECS: '1' } }).catch((error: Error) => {
    if (!error.message.includes('Command failed')) throw error;
    return '';
  });
  const found = new Set(output.split('\n'));
  return names.filter((name) => !found.has(name));
}

/** The names that the fix brings in and its tests use, which are in neither the task nor the parent's tree. */
export async function unstatedNames(
  { root }: Repository,
  commit: Commit,
  { code, tests }: Change,
  task: string,
): Promise<string[]> {
  const used = namesUsedBy(tests.added), testText = tests.added.join('\n');
  const identifiers = [...namesIn(code.added.join('\n'))].filter((name) => used.has(name) && !KEYWORDS.has(name));
  const modules = commit.files.filter(({ status, path }) => status === 'A' && roleOf(path) === 'code')
    .map(({ path }) => parse(path).name)
    .filter((name) => /^[\w.-]+$/.test(name) && isGivenBy(testText, name));
  const names = [...new Set([...identifiers, ...modules])].filter((name) => !isGivenBy(task, name));

  // Most names are already in the files that changed, which spares a search of the whole tree.
  const [parent] = commit.parents, changed = [...pathsOf(commit, 'code'), ...pathsOf(commit, 'test')];
  const rare = await absentFrom(root, parent, names.slice(0, MOST_NAMES), changed);
  return (await absentFrom(root, parent, rare, [])).sort();
}
