// Saves a plan and its inputs in a run folder: a new one, or the one in which this study has rows already.
import { rmSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { tampered } from '../errors.ts';
import { withRunLock } from '../host/lock.ts';
import { changesSince, isMixed } from '../identity/changed-loads.ts';
import { earlierRuns, hasUsualName } from '../identity/earlier-runs.ts';
import { defaultFolder, RunFolder } from '../records/folder.ts';
import { LogReader } from '../records/log-reader.ts';
import type { Frozen } from '../records/plan.ts';
import { some } from '../words.ts';
import type { Planned } from './make-plan.ts';

export interface SaveOptions {
  out?: string;
  /** The study's runs, the latest first. By default they are those under runs/, here and in the study. */
  earlier?: RunFolder[];
  say?(text: string): void;
}

/** Another budget or release changes a plan's length by less than this, which spares reading most plans. */
const SIMILAR_BYTES = 4000;
/** An older run that asks for the same rows is not gone on with. `study` takes over its rows instead. */
const COMPARED_RUNS = 5;
/** A log with no record is its plan and less than this. */
const EMPTY_BYTES = 1000;

function asksTheSame(folder: RunFolder, { plan, text, pinner }: Planned): boolean {
  try {
    const gap = statSync(folder.path('plan.json')).size - Buffer.byteLength(text);
    return Math.abs(gap) <= SIMILAR_BYTES && !changesSince(folder, folder.readPlan().plan, plan, pinner.dir).length;
  } catch {
    // Another run's damage is not this run's concern.
    return false;
  }
}

/** The run of this same study, perhaps under another budget or release, or else a folder that has no rows. */
export function folderFor(planned: Planned, { out, earlier }: SaveOptions): RunFolder {
  if (out) return new RunFolder(out);
  const { plan, pinner } = planned, usual = defaultFolder(planned);
  const runs = (earlier ?? earlierRuns(plan, pinner.dir, false)).filter((run) =>
    hasUsualName(plan, run.dir) && !isMixed(run)
  );
  const same = runs.find(({ dir }) => basename(dir).startsWith(basename(usual))) ??
    runs.slice(0, COMPARED_RUNS).find((run) => asksTheSame(run, planned));
  let folder = new RunFolder(usual);
  for (let nth = 2; !same && folder.has('rows.jsonl'); nth++) folder = new RunFolder(`${usual}-${nth}`);
  return same ?? folder;
}

/** The plan of a folder that has rows. It keeps that plan, and takes no other study. */
function keptPlan(folder: RunFolder, planned: Planned, say?: (text: string) => void): Frozen {
  const frozen = folder.readPlan(), changes = changesSince(folder, frozen.plan, planned.plan, planned.pinner.dir);
  if (changes.length) {
    throw tampered(
      `${folder.dir} has rows of a plan that differs in ${some(changes)}; ` +
        'undo that change, or give another folder with -o, where `study` reuses the rows that still hold',
    );
  }
  say?.(`Going on with plan ${frozen.hash.slice(0, 12)} in ${folder.dir}, which asks for the same rows.`);
  return frozen;
}

/** A run that was refused before its first call has nothing to keep, and must not stand in the mended study's way. */
async function clearIfEmpty(folder: RunFolder): Promise<void> {
  const path = folder.path('rows.jsonl');
  if (!folder.has('rows.jsonl') || statSync(path).size > statSync(folder.need('plan.json')).size + EMPTY_BYTES) return;
  let isEmpty = LogReader.looksSealed(path);
  await (await folder.readRows(folder.readPlan())).each(() => isEmpty = false);
  if (!isEmpty) return;
  for (const name of ['report.json', 'grades.jsonl', 'judgements.jsonl', 'rows.jsonl'] as const) {
    rmSync(folder.path(name), { force: true });
  }
}

export function savePlan(planned: Planned, options: SaveOptions): Promise<[RunFolder, Frozen]> {
  const folder = folderFor(planned, options);
  return withRunLock(folder, async () => {
    const isSaved = folder.has('plan.json') && folder.readText('plan.json') === planned.text;
    if (!isSaved) await clearIfEmpty(folder);
    const frozen = !isSaved && folder.has('rows.jsonl') ? keptPlan(folder, planned, options.say) : planned;
    if (frozen === planned) planned.pinner.copyTo(folder.blobs);
    if (frozen === planned && !isSaved) folder.savePlan(planned);
    folder.setStudyDir(planned.pinner.dir);
    return [folder, frozen];
  });
}
