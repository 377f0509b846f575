// The languages that a user has installed outside the system's folders. A repository's project needs them to run.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import which from 'which';

const PROGRAMS = ['node', 'python3', 'python', 'ruby', 'go', 'java'];
/** The parts of an installation that programs run from. The rest of such a folder could be anything. */
const PARTS = ['bin', 'lib', 'lib64', 'libexec', 'include', 'conf', 'pkg', 'src'];

function foldersOf(program: string): string[] {
  const folder = dirname(realpathSync(program)), top = dirname(folder);
  // pyenv, rbenv and asdf keep every version beside their shims.
  if (basename(folder) === 'shims') return [top];
  const isInstallation = basename(folder) === 'bin' && existsSync(join(top, 'lib')) && top !== homedir();
  return isInstallation ? PARTS.map((part) => join(top, part)) : [];
}

export function toolchainFolders(): string[] {
  const programs = PROGRAMS.flatMap((name) => which.sync(name, { nothrow: true }) ?? []);
  const folders = [...programs.flatMap(foldersOf), join(homedir(), '.local/share/uv/python')];
  return [...new Set(folders.filter(existsSync).map((folder) => realpathSync(folder)))]
    .filter((folder) => !folder.startsWith('/usr/'));
}

/** The virtual environment of a Python script, as pip, pipx and uv install it, with the Python that it was made from. */
export function environmentOf(script: string): string[] {
  const venv = dirname(dirname(realpathSync(script))), settings = join(venv, 'pyvenv.cfg');
  const home = existsSync(settings) && /^home *= *(.*)/m.exec(readFileSync(settings, 'utf8'))?.[1].trim();
  if (!home) return [];
  return [venv, dirname(home), realpathSync(dirname(home))].filter((folder) => !/^\/(usr(\/|$)|$)/.test(folder));
}
