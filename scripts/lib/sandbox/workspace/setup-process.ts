// How `setup` is started. It is the study's own command, so it has the network and the user's files and variables.
import { existsSync, lstatSync, mkdirSync, readdirSync, readlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import which from 'which';
import { badInput } from '../../errors.ts';
import { withoutGitVariables } from '../../host/git.ts';
import type { Host } from '../../host/host.ts';
import { type Finished, runProcess } from '../../host/process.ts';
import { cacheDir } from '../../host/programs.ts';
import { only } from '../../records/command-words.ts';
import { INSIDE, NO_SANDBOX } from '../backend.ts';
import { SYSTEM } from '../mount-policy.ts';
import { toolchainFolders } from '../toolchains.ts';

export const SETUP_SECONDS = 3600;

const usesBubblewrap = ({ design }: Host): boolean => design.isolation === 'sandbox' && process.platform === 'linux';

/** Under bubblewrap it sees the paths that agents will, since installed files often hold their own. */
export const setupPlaces = (host: Host, dir: string): { workspace: string; home: string } =>
  usesBubblewrap(host)
    ? { workspace: INSIDE.workspace, home: INSIDE.home }
    : { workspace: join(dir, 'workspace'), home: join(dir, 'home') };

/** Its home is new, and agents get it. Package managers still find the user's settings, and keep downloads elsewhere. */
function environment(host: Host, home: string): NodeJS.ProcessEnv {
  const downloads = join(cacheDir(), 'downloads'), own = (path: string): string => join(homedir(), path);
  mkdirSync(downloads, { recursive: true });
  const settings = only({
    NPM_CONFIG_USERCONFIG: own('.npmrc'),
    XDG_CONFIG_HOME: own('.config'),
    GIT_CONFIG_GLOBAL: own('.gitconfig'),
    RUSTUP_HOME: own('.rustup'),
    UV_PYTHON_INSTALL_DIR: own('.local/share/uv/python'),
  }, (_, path) => existsSync(path));
  const inherited = only(withoutGitVariables(process.env), (name) => !host.keyVariables.includes(name));
  const caches = { npm_config_cache: join(downloads, 'npm'), XDG_CACHE_HOME: downloads };
  return {
    ...settings,
    ...inherited,
    ...host.design.variables,
    ...caches,
    HOME: home,
    // Without what `setup` compiled, every trial would build Go's standard library again.
    GOCACHE: join(home, '.cache/go-build'),
    PATH: `${home}/.local/bin:${process.env.PATH}`,
  };
}

/** The whole machine, with our two folders added. Toolchains are read-only, so `pip install` goes to the new home. */
function mounts(dir: string): string[] {
  const top = readdirSync('/').map((name) => `/${name}`).filter((path) => path !== '/sandbox');
  const readOnly = [
    ...SYSTEM.filter((path) => existsSync(path) && !lstatSync(path).isSymbolicLink()),
    ...toolchainFolders(),
  ];
  return [
    ...top.flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--dev-bind-try', path, path]
    ),
    ...readOnly.flatMap((path) => ['--ro-bind', path, path]),
    ...['--bind', join(dir, 'workspace'), INSIDE.workspace, '--bind', join(dir, 'home'), INSIDE.home],
  ];
}

/** `dir` holds `workspace` and `home`. */
export function runSetup(host: Host, dir: string): Promise<Finished> {
  const { workspace, home } = setupPlaces(host, dir), command = host.argv(host.design.repo!.setup!, { workspace });
  const options = { cwd: join(dir, 'workspace'), env: environment(host, home), timeoutSeconds: SETUP_SECONDS };
  if (!usesBubblewrap(host)) return runProcess(command, { ...options, maxBytes: 2 ** 28 });
  const bwrap = which.sync('bwrap', { nothrow: true });
  if (!bwrap) throw badInput(`bubblewrap was not found; ${NO_SANDBOX}`);
  const confined = [bwrap, '--die-with-parent', ...mounts(dir), '--chdir', workspace, '--', ...command];
  return runProcess(confined, { ...options, maxBytes: 2 ** 28 });
}
