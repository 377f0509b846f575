// A case's starting files as a git repository of their own. It has one commit, and no object but that commit's.
import { appendFileSync, existsSync, lutimesSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { badInput } from '../../errors.ts';
import { git } from '../../host/git.ts';
import type { Host } from '../../host/host.ts';
import { applyEdits, type Edit } from './edits.ts';
import { entriesUnder, under } from './files.ts';

/** The same files give the same commit anywhere, so an agent's own commits fit a checkout that is made again later. */
const SETTINGS = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_DATE: '2000-01-01T00:00:00Z',
  GIT_COMMITTER_DATE: '2000-01-01T00:00:00Z',
};

/** Every trial gets a copy, so git must not take a file's inode or change time as a sign that it was edited. */
const CONFIG = `[user]
	name = agent
	email = agent@example.invalid
[core]
	checkStat = minimal
	trustctime = false
`;

export function repoOf({ repo, design }: Host): string {
  if (repo && existsSync(repo)) return repo;
  throw badInput(
    `the study's repository (${design.repo!.path}) is not here; run \`armslength plan STUDY -o RUN\` beside a clone ` +
      'of it, or start a worker with --study DIR',
  );
}

/** The objects of a repository, and of each submodule that its owner has checked out. */
async function objectsOf(repo: string, commit: string): Promise<{ folders: string[]; submodules: string[][] }> {
  const listing = await git(repo, ['ls-tree', '-r', '-d', '-z', commit]);
  const submodules = [...listing.matchAll(/(?:^|\0)160000 commit (\w+)\t([^\0]+)/g)].map(([, id, path]) => [path, id])
    .filter(([path]) => existsSync(join(repo, path, '.git')));
  const folders = await Promise.all(
    [repo, ...submodules.map(([path]) => join(repo, path))]
      .map(async (dir) => resolve(dir, await git(dir, ['rev-parse', '--git-path', 'objects']))),
  );
  return { folders, submodules };
}

/** Checks a commit out into an empty folder, applies the edits, and commits the result. Files are dated `time`. */
export async function checkOut(host: Host, commit: string, edits: Edit[], dir: string, time: Date): Promise<void> {
  const { folders, submodules } = await objectsOf(repoOf(host), commit);
  const borrowing = {
    ...SETTINGS,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: folders.map((one) => JSON.stringify(one)).join(':'),
  };
  const run = (args: string[], stdin?: string): Promise<string> => git(dir, args, { env: borrowing, stdin });

  const format = commit.length === 40 ? 'sha1' : 'sha256';
  await run(['init', '-q', '--template=', '--initial-branch=main', `--object-format=${format}`]);
  appendFileSync(join(dir, '.git/config'), CONFIG);
  await run(['read-tree', '--reset', '-u', commit]);
  for (const [path, id] of submodules) {
    await run(['update-index', '--force-remove', '--', path]);
    await run(['read-tree', `--prefix=${path}/`, '-u', id]);
  }
  applyEdits(dir, edits, time.getTime());
  for (const [path] of entriesUnder(dir)) if (!path.startsWith('.git/')) lutimesSync(under(dir, path), time, time);

  await run(['add', '--all', '--force']);
  const start = await run(['commit-tree', '-m', 'Start', await run(['write-tree'])]);
  await run(['update-ref', 'refs/heads/main', start]);
  // Until now the objects were borrowed. This copies only those that the new commit holds.
  await run(['pack-objects', '-q', '--revs', '--window=0', '.git/objects/pack/pack'], `${start}\n`);
}
