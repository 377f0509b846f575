// Compares what commands load now with what they loaded in a run. Files that they wrote themselves are no change.
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../host/pinner.ts';
import { only } from '../records/command-words.ts';
import type { RunFolder } from '../records/folder.ts';
import { LogReader } from '../records/log-reader.ts';
import { tryJson } from '../records/parse.ts';
import { Loads, type Plan } from '../records/plan.ts';
import { changesBetween } from '../records/plan-changes.ts';
import { loadsOf } from './loads.ts';
import { CODE } from './mentions.ts';

const NOTE = 'loads.json';
/** Stand in a run's note for a hash: its commands made the file, or its rows may come from two versions of it. */
export const MADE = 'made', MIXED = 'mixed';
/** A killed run's commands may have gone on writing for this long after its last row. */
const AFTERMATH_MS = 5000;

export const joinLoads = (all: Loads[] = []): Loads => Object.assign({}, ...all);

/** A plain file that is not code. Packages, folders and variables have names that no path would. */
export const isData = (name: string): boolean =>
  !CODE.test(name) && !/^(\$|package |folder |Python's |the code around )/.test(name);

/** What this machine saw of the loads during a run, where that is not what the plan has. */
export function seenIn({ dir }: RunFolder): Loads {
  const path = join(dir, '.local', NOTE);
  return existsSync(path) && Loads.safeParse(tryJson(readFileSync(path, 'utf8'))).data || {};
}

export const isMixed = (folder: RunFolder): boolean => Object.values(seenIn(folder)).includes(MIXED);

export function noteSeen(folder: RunFolder, seen: Loads): void {
  if (Object.keys(seen).length) writeFileSync(folder.local(NOTE), JSON.stringify({ ...seenIn(folder), ...seen }));
}

/** Notes the data files that the graders' commands may have written. */
export async function noteGradersOutput(folder: RunFolder, plan: Plan): Promise<void> {
  const studyDir = folder.studyDir();
  if (!plan.loads || !studyDir) return;
  const { loads, writesFiles } = await loadsOf({ ...plan, arms: [] }, studyDir);
  const [planned, now] = [plan.loads, loads].map(({ graders }) => joinLoads(graders));
  const written = Object.keys(now).filter((name) => writesFiles && isData(name) && now[name] !== planned[name]);
  noteSeen(folder, Object.fromEntries(written.map((name) => [name, planned[name] ? now[name] : MADE])));
}

/** A run that was killed could not note what it wrote, so that is told by the file's time. */
function wasWrittenBeforeKill(folder: RunFolder, path: string): boolean {
  const logs = [folder.path('rows.jsonl'), folder.path('judgements.jsonl')];
  const cutOff = logs.find((log) => existsSync(log) && !LogReader.looksSealed(log)), time = statOf(path)?.mtimeMs;
  if (!cutOff || !time) return false;
  return time > statSync(folder.path('plan.json')).mtimeMs && time < statSync(cutOff).mtimeMs + AFTERMATH_MS;
}

/** The names that differ between what a run's plan has and what there is now. */
export function changedLoads(folder: RunFolder, planned: Loads = {}, now: Loads = {}, studyDir: string): string[] {
  const seen = seenIn(folder);
  return Object.keys({ ...planned, ...now, ...only(seen, (_, state) => state === MIXED) }).filter((name) => {
    if (seen[name] === MIXED) return true;
    if (name.startsWith('$')) return now[name] !== undefined && now[name] !== (planned[name] ?? seen[name]);
    if (now[name] === planned[name] || [MADE, now[name] ?? ''].includes(seen[name])) return false;
    return !(isData(name) && wasWrittenBeforeKill(folder, join(studyDir, name)));
  });
}

/** Everything in which a run's plan differs from the study as it is now. */
export const changesSince = (folder: RunFolder, before: Plan, now: Plan, studyDir: string): string[] => [
  ...new Set([
    ...changesBetween(before, now),
    ...(['arms', 'graders'] as const)
      .flatMap((part) => changedLoads(folder, joinLoads(before.loads?.[part]), joinLoads(now.loads?.[part]), studyDir)),
  ]),
];
