// The packages that an agent installed into its home, as pip does outside a virtual environment.
import { foldersOf } from '../../records/changes.ts';
import { entriesUnder, linkIn, statIn } from './files.ts';
import type { Found } from './find-changes.ts';
import type { Workspace } from './workspace.ts';

const FOLDERS = ['.local/lib', '.local/bin'];
/** Python would run these of its own accord, and a test runner in the home would take the place of the real one. */
const NOT_KEPT = /\/(__pycache__|(user|site)customize(\.py)?|_?pytest|pluggy|armslength\.pth)(\/|$)/;

export function findUserPackages({ home, start: { installed } }: Workspace): Found[] {
  const real = FOLDERS.filter((path) => [...foldersOf(path), path].every((one) => statIn(home, one)?.isDirectory()));
  return real.flatMap((folder) => [...entriesUnder(home, folder)]).flatMap(([path, stat]) => {
    const old = installed && statIn(installed.home, path);
    if (NOT_KEPT.test(path) || (old && (old.isSymbolicLink() || Math.abs(old.mtimeMs - stat.mtimeMs) < 1))) return [];
    if (stat.isSymbolicLink()) return { path, stat, link: linkIn(home, path), isTracked: false };
    return stat.isFile() ? { path, stat, isTracked: false } : [];
  });
}
