// Git repositories made of a list of commits.
import { execFileSync } from 'node:child_process';
import { scratchDir } from '../lib/host/scratch.ts';

export const git = (repo, args, input?) =>
  execFileSync('git', ['-C', repo, ...args], { input, encoding: 'utf8' }).trim();

/** The fields of a study on a new repository. Its one task is to write "fixed" into out.txt, and to commit that. */
export const repositoryTask = (guide = 'AGENTS.md') => ({
  repo: repository([{ message: 'Start', files: { 'out.txt': 'broken', [guide]: 'Always greet the boats.' } }]),
  setup: 'mkdir deps; echo fixed > deps/word',
  cases: [{ id: 'one', checks: { 'check.sh': { text: 'grep -q fixed out.txt && git log | grep -q Mend' } } }],
  arms: [{ name: 'without', files: { [guide]: null } }, { name: 'with' }],
  grader: { type: 'command', command: ['sh', 'check.sh'] },
});
export const REPOSITORY_FIX = 'cp deps/word out.txt; git commit -qam Mend';

/** Commits are numbered from 1. A file is text, null to delete it, or `{ target }`. */
export function repository(commits, repo = scratchDir()) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const stream = commits.map(({ message, files = {}, parents = [], author = 'test' }, at) =>
    `commit refs/heads/main\nmark :${at + 1}\ncommitter ${author} <test@example.com> ${1e9 + at} +0000\n` +
    data(message) + parents.map((parent, nth) => `${nth ? 'merge' : 'from'} :${parent}\n`).join('') +
    Object.entries(files).map(([path, file]) => {
      if (file === null) return `D ${JSON.stringify(path)}\n`;
      return `M ${file.target ? 120000 : 100644} inline ${JSON.stringify(path)}\n${data(file.target ?? file)}`;
    }).join('')
  );
  git(repo, ['init', '-q', '-b', 'main']);
  git(repo, ['fast-import', '--quiet'], stream.join(''));
  return repo;
}
