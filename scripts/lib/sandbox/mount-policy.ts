// Which of this machine's folders a sandbox shows, and which it must hide wherever they lie.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import process from 'node:process';
import { badInput } from '../errors.ts';
import type { Host } from '../host/host.ts';
import { statOf } from '../host/pinner.ts';
import { buildCache, cacheDir } from '../host/programs.ts';
import { toolchainFolders } from './toolchains.ts';

export const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store'];

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.replace(/\/?$/, '/'));

/** A path and each folder above it, nearest first. */
export const upFrom = (path: string): string[] => path === dirname(path) ? [path] : [path, ...upFrom(dirname(path))];

/** Every repository around a path. A linked work tree keeps its history in another folder. */
export function repositoriesOf(path: string): string[] {
  return upFrom(path).filter((folder) => existsSync(join(folder, '.git'))).flatMap((folder) => {
    const git = join(folder, '.git');
    const linked = statOf(git)!.isFile() && /^gitdir: (.*)/.exec(readFileSync(git, 'utf8'))?.[1];
    return [folder, linked ? resolve(folder, linked).replace(/(\/\.git)?\/worktrees\/[^/]+$/, '') : git];
  });
}

const existing = (
  paths: string[],
): string[] => [...new Set(paths.filter(existsSync).map((path) => realpathSync(path)))];

export class MountPolicy {
  /** Folders that hold the key or a copy of it. */
  readonly secret: string[];
  /** Those, and the folders around them that are none of the agent's business. */
  readonly hidden: string[];
  readonly shown: string[];

  constructor({ studyDir, repo, blobs, design }: Host, system: string[], environment: string[] = []) {
    const run = dirname(resolve(blobs.dir)), cwd = process.cwd();
    const runs = [join(cwd, 'runs'), ...basename(dirname(run)) === 'runs' ? [dirname(run)] : []];
    this.secret = existing([studyDir, run, ...runs, ...repo ? [repo, join(cacheDir(), 'setups')] : []]);
    const around = [...[...this.secret, cwd].flatMap(repositoriesOf), homedir(), buildCache(), tmpdir()];
    // A home or a repository at the root cannot go, but nothing of it is shown except the system's folders.
    this.hidden = existing([...this.secret, ...around]).filter((path) => !SYSTEM.some((root) => isWithin(root, path)));
    const read = (design.sandbox?.read ?? []).map((typed) => {
      const [path] = existing([typed.replace(/^~/, homedir())]);
      if (!path) throw badInput(`sandbox.read lists ${typed}, which does not exist; create it or remove it`);
      if (this.hidden.includes(path) || path === '/' || this.secret.some((folder) => isWithin(path, folder))) {
        throw badInput(`sandbox.read lists ${typed}, which must stay hidden; list only the folders of programs`);
      }
      return path;
    });
    const isHarmless = (folder: string): boolean =>
      !this.hidden.includes(folder) && !this.secret.some((secret) => isWithin(folder, secret));
    const toolchains = design.repo ? toolchainFolders().filter(isHarmless) : [];
    this.shown = [
      ...new Set([...system.filter(existsSync), ...read, ...toolchains, ...environment.filter(isHarmless)]),
    ];
  }

  /** The nearest listed folder above a path decides. */
  shows(path: string): boolean {
    const nearest = upFrom(path).find((folder) => this.hidden.includes(folder) || this.shown.includes(folder));
    return nearest !== undefined && !this.hidden.includes(nearest);
  }

  /** Whether a program or a folder works under its own path. */
  reaches = (path: string): boolean => existsSync(path) && this.shows(path) && this.shows(realpathSync(path));
}
