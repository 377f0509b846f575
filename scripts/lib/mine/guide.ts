// Finds the repository's guides for agents, or writes a first one, and makes the two arms that differ by them.
import { realpathSync } from 'node:fs';
import { posix, relative } from 'node:path';
import { git } from '../host/git.ts';
import { filesAt, type Repository } from './history.ts';
import type { Settings } from './log.ts';
import { roleOf } from './paths.ts';

export interface Guide {
  isStarter: boolean;
  /** The text of each copy, by its path in the study. */
  copies: Map<string, string>;
  /** The copy that the arm `guide` gets, by its path in the workspace. */
  supplied: Map<string, string>;
}

const NAMES = ['AGENTS.md', 'CLAUDE.md'];
const MOST_LINKS = 5;

const isGuide = (path: string): boolean =>
  NAMES.includes(posix.basename(path)) && roleOf(path) !== 'test' && !/(^|\/)(node_modules|vendor)\//.test(path);

/** The guides among some files. The study may have been committed, and its copies are not the repository's guides. */
export function guidesAmong(files: string[], { root }: Repository, out: string): string[] {
  const study = relative(root, realpathSync(out));
  return files.filter((path) => isGuide(path) && !path.startsWith(`${study}/`));
}

/** Follows links and lone imports to the file with the text. Git stores a link as its target, so both read alike. */
async function follow(
  { root, head }: Repository,
  files: string[],
  start: string,
): Promise<[string, string] | undefined> {
  let path = start;
  for (let links = 0; links < MOST_LINKS && files.includes(path); links++) {
    const text = (await git(root, ['cat-file', 'blob', `${head}:${path}`])).trimEnd();
    if (!text) return undefined;
    const target = /^@?(\S+)$/.exec(text)?.[1];
    if (!target) return [path, `${text}\n`];
    path = posix.join(posix.dirname(path), target);
  }
}

function starterText(files: string[], { test, setup }: Settings): string {
  const entries = new Set(files.map((path) => path.replace(/\/[^]*/, '/')).filter((name) => !name.startsWith('.')));
  const command = test.replaceAll('{{report}}', '/tmp/report.xml').replaceAll('{{checks}}', 'TEST_FILES');
  const paragraphs = [
    '# Working in this repository',
    `The top level holds: ${[...entries].slice(0, 40).join(', ')}`,
    ...setup ? ['The project is already set up, with:', `    ${setup}`] : [],
    'Run the tests from the top level with:',
    `    ${command}`,
    'Add a test for each change, and run the tests before you finish.',
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

export async function readGuide(repository: Repository, out: string, settings: Settings): Promise<Guide> {
  const files = await filesAt(repository, repository.head);
  const copies = new Map<string, string>(), supplied = new Map<string, string>();
  for (const path of guidesAmong(files, repository, out)) {
    const found = await follow(repository, files, path);
    if (!found) continue;
    const [source, text] = found;
    copies.set(`guide/${source}`, text);
    supplied.set(path, `guide/${source}`);
    // A guide under another name must leave the baseline too, unless it is there for people.
    if (!/(README|CONTRIBUTING)[^/]*$/i.test(source)) supplied.set(source, `guide/${source}`);
  }
  const isStarter = copies.size === 0;
  if (isStarter) {
    copies.set('guide/AGENTS.md', starterText(files, settings));
    supplied.set('AGENTS.md', 'guide/AGENTS.md');
  }
  // Each agent reads only one of the two names, so a guide is supplied under both.
  for (const [path, copy] of [...supplied].filter(([path]) => isGuide(path))) {
    const siblings = NAMES.map((name) => posix.join(posix.dirname(path), name));
    for (const sibling of siblings.filter((one) => !supplied.has(one))) supplied.set(sibling, copy);
  }
  return { isStarter, copies, supplied };
}

/** `earlier` lists the guides in the cases' own commits. Those that HEAD lacks leave both arms. */
export function armsFor({ supplied }: Guide, earlier: string[]): object[] {
  const paths = [...new Set([...supplied.keys(), ...earlier])].sort();
  return [
    { name: 'no-guide', files: Object.fromEntries(paths.map((path) => [path, null])) },
    { name: 'guide', files: Object.fromEntries(paths.map((path) => [path, supplied.get(path) ?? null])) },
  ];
}
