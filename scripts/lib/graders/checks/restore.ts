// Puts tests and their runner's configuration back as the task has them, so that an agent gains nothing by editing them.
import { writeFileSync } from 'node:fs';
import { applyEdits, type Edit, editTime } from '../../sandbox/workspace/edits.ts';
import { linkIn, readPlain, statIn } from '../../sandbox/workspace/files.ts';
import type { Workspace } from '../../sandbox/workspace/workspace.ts';
import { restoreRunnerConfig } from '../runners/config.ts';
import { isInstalled } from '../runners/installed.ts';

export const TEST_FILE = /(^|[/._-])(test|spec)s?([._-][^/]*)?\.\w+$/i;
const BESIDE_TESTS = /^(tests?|specs?)\/|(^|\/)__(tests|mocks|snapshots)__\//;

/** Which of an agent's edits are undone before the checks run. */
export interface Restoring {
  /** Paths that the task is about. They stay as the agent has them. */
  partOfTask: string[];
  /** Whether a reference has shown that the existing tests can pass as they are. */
  restoresTests: boolean;
}

export const isTest = (path: string): boolean =>
  (TEST_FILE.test(path) || BESIDE_TESTS.test(path)) && !isInstalled(path);

const configIn = (files: Workspace, root: string, changed: string[]): Map<string, Buffer | undefined> =>
  restoreRunnerConfig(changed, {
    current: (path) => readPlain(root, path),
    original: (path) => files.startFolders.map((folder) => readPlain(folder, path)).find(Boolean),
  });

/** The changed paths that grading might put back. `root` is the path that `withFiles` gives. */
export const restorableAmong = (files: Workspace, root: string, changed: string[]): string[] => [
  ...new Set([...configIn(files, root, changed).keys(), ...changed.filter(isTest)]),
];

/** The edit that gives a path what it started with, or else `data`. */
function restoration({ startFolders }: Workspace, path: string, data?: Buffer): Edit {
  const folder = startFolders.find((one) => statIn(one, path)), stat = folder ? statIn(folder, path) : undefined;
  if (stat?.isSymbolicLink()) return { path, link: linkIn(folder!, path) };
  if (stat?.isDirectory()) return { path, folder: true };
  const contents = data ?? (folder ? readPlain(folder, path) : undefined);
  return { path, mode: stat && stat.mode & 0o777, write: contents && ((target) => writeFileSync(target, contents)) };
}

export function restore(files: Workspace, root: string, changed: string[], how: Restoring): void {
  const partOfTask = new Set(how.partOfTask), others = changed.filter((path) => !partOfTask.has(path));
  const config = [...configIn(files, root, changed)].filter(([path]) => !partOfTask.has(path));
  const isNew = (path: string): boolean => !files.startFolders.some((folder) => statIn(folder, path));
  // The agent's own tests may need the configuration that it is losing, so they go with it.
  const tests = others.filter((path) => isTest(path) && (how.restoresTests || (config.length && isNew(path))))
    .filter((path) => !statIn(root, path)?.isDirectory());
  const edits = [...tests.map((path) => [path] as const), ...config];
  applyEdits(root, edits.map(([path, data]) => restoration(files, path, data)), editTime());
}
