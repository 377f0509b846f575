// Where a program's files may be, and what in a folder is no part of any program.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { statOf } from '../host/pinner.ts';

/** Histories, caches and logs. */
const PASSED_OVER =
  /^(\.git|__pycache__|\.(\w+_)?cache|\.DS_Store|Thumbs\.db|nohup\.out|.*\.(log|pyc|swp|tsbuildinfo)|.*~)$/;
const SYSTEM = /^\/(usr|s?bin|lib\w*|etc|proc|sys|dev|System|Library)(\/|$)/;

/** The system's files, and the shims with which a version manager picks an interpreter. */
export const isSystemPath = (path: string): boolean =>
  (SYSTEM.test(path) && !/^\/usr\/(src|local\/(bin|src))\/|\/node_modules\//.test(path)) ||
  /\/shims\/[^/]+$/.test(path);

export const isRunFolder = (dir: string): boolean =>
  existsSync(join(dir, 'plan.json')) && ['.gitattributes', 'rows.jsonl'].some((name) => existsSync(join(dir, name)));

export function namesIn(dir: string): string[] {
  try {
    return readdirSync(dir).filter((name) => !PASSED_OVER.test(name)).sort();
  } catch {
    // It is no folder, or not ours to read.
    return [];
  }
}

export const isPassedOver = (name: string): boolean => PASSED_OVER.test(name);

export function ancestorsOf(dir: string): string[] {
  return dirname(dir) === dir ? [dir] : [dir, ...ancestorsOf(dirname(dir))];
}

/** A folder and those above it, as far as the top of its repository or package. A home is neither. */
export function projectFolders(dir: string): string[] {
  const above = ancestorsOf(dir).filter((one) => one === dir || !ancestorsOf(homedir()).includes(one));
  const topWith = (...names: string[]): number =>
    above.findIndex((one) => names.some((name) => existsSync(join(one, name))));
  const top = topWith('.git');
  return above.slice(0, Math.max(0, top >= 0 ? top : topWith('package.json', 'pyproject.toml')) + 1);
}

/** The `site-packages` of a Python installation or virtual environment. */
export const sitesOf = (prefix: string): string[] =>
  namesIn(join(prefix, 'lib')).filter((name) => /^python\d/.test(name))
    .map((name) => join(prefix, 'lib', name, 'site-packages')).filter(existsSync);

/** The folders that editable installs add to Python's path. */
export function editableFolders(site: string): string[] {
  const texts = namesIn(site).filter((name) => /\.pth$|^__editable__.*\.py$/.test(name))
    .map((name) => readFileSync(join(site, name), 'utf8'));
  const lines = texts.flatMap((text) => text.split('\n')).filter(isAbsolute);
  const mapped = texts.flatMap((text) => text.match(/(?<=: ')\/[^']+/g) ?? []).map(dirname);
  return [...lines, ...mapped].filter((dir) => statOf(dir)?.isDirectory());
}
