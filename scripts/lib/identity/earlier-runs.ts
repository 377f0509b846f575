// Where the runs of a study are, wherever it was started from.
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { statOf } from '../host/pinner.ts';
import { cacheDir } from '../host/programs.ts';
import { sha256 } from '../records/canonical.ts';
import { RunFolder } from '../records/folder.ts';
import type { Plan } from '../records/plan.ts';

type Named = Pick<Plan, 'name' | 'study'>;

/** This machine's list of a study's run folders. */
const listOf = (plan: Named, studyDir: string): string =>
  join(cacheDir(), 'runs', sha256(join(realpathSync(studyDir), plan.study ?? '')).slice(0, 24));

const readList = (path: string): string[] =>
  existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean) : [];

export function rememberRun(folder: RunFolder, plan: Plan): void {
  const studyDir = folder.studyDir(), dir = resolve(folder.dir);
  if (!studyDir) return;
  try {
    const list = listOf(plan, studyDir);
    mkdirSync(dirname(list), { recursive: true });
    if (!readList(list).includes(dir)) appendFileSync(list, `${dir}\n`);
  } catch {
    // Without a cache folder, a run is still found under runs/.
  }
}

/** Whether a folder has the name that a run of this study gets by default. */
export const hasUsualName = ({ name }: Named, dir: string): boolean =>
  /^(.*)-[\da-f]{12}(-\d+)?$/.exec(relative(dirname(dir), dir))?.[1] === name;

/** The runs that have rows, the latest first. `everywhere` adds those that this machine remembers. */
export function earlierRuns(plan: Named, studyDir: string, everywhere: boolean): RunFolder[] {
  const nearby = ['runs', join(studyDir, 'runs')].filter((parent) => statOf(parent)?.isDirectory())
    .flatMap((parent) => readdirSync(parent).map((name) => join(parent, name))).filter((dir) =>
      hasUsualName(plan, dir)
    );
  const dirs = [...everywhere ? readList(listOf(plan, studyDir)) : [], ...nearby];
  const runs = dirs.flatMap((dir) => {
    const time = statOf(join(dir, 'rows.jsonl'))?.mtimeMs;
    return time === undefined ? [] : [[realpathSync(dir), { dir, time }] as const];
  });
  return [...new Map(runs).values()].sort((a, b) => b.time - a.time).map(({ dir }) => new RunFolder(dir));
}
