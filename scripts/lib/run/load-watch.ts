// Keeps one run from mixing two versions of what its commands load.
import { tampered } from '../errors.ts';
import type { Host } from '../host/host.ts';
import {
  changedLoads,
  isData,
  joinLoads,
  MADE,
  MIXED,
  noteGradersOutput,
  noteSeen,
} from '../identity/changed-loads.ts';
import { loadsOf } from '../identity/loads.ts';
import { only } from '../records/command-words.ts';
import type { RunFolder } from '../records/folder.ts';
import type { Loads, Plan } from '../records/plan.ts';
import { some } from '../words.ts';
import type { RowLog } from './row-log.ts';

/**
 * Refuses to start if something has changed. Gives the function to call after the last trial, which takes note of what
 * the commands wrote.
 */
export async function watchLoads(
  folder: RunFolder,
  host: Host,
  plan: Plan,
): Promise<(rowLog: RowLog) => Promise<void>> {
  if (!plan.loads || !host.hasStudy) return async () => {};
  const planned = joinLoads(plan.loads.arms), ofArms = { ...plan, graders: [] };
  const arms = joinLoads((await loadsOf(ofArms, host.studyDir)).loads.arms);
  // A variable that was not set for the plan is held to the value that its first rows had.
  if (!folder.has('rows.jsonl')) noteSeen(folder, only(arms, (name) => name.startsWith('$') && !planned[name]));
  const changed = changedLoads(folder, planned, arms, host.studyDir);
  if (changed.length) {
    throw tampered(
      `${some(changed)} changed since the plan was made; undo that to go on with this run, or plan a new run`,
    );
  }
  host.drift.guardLoads(arms);

  return async (rowLog) => {
    await noteGradersOutput(folder, plan);
    const { loads, writesFiles } = await loadsOf(ofArms, host.studyDir), after = joinLoads(loads.arms);
    const moved = Object.keys({ ...arms, ...after }).filter((name) => arms[name] !== after[name]);
    // Those that are guarded around each command have stopped the run before a row could use the change.
    const unseen = moved.filter((name) => !host.drift.isGuarded(name));
    const isOutput = (name: string): boolean => isData(name) && (writesFiles || !arms[name]);
    const stateOf = (name: string): string => !isOutput(name) ? MIXED : planned[name] ? after[name] ?? '' : MADE;
    noteSeen(folder, Object.fromEntries(unseen.map((name) => [name, stateOf(name)])) as Loads);
    const rewritten = unseen.filter((name) => isOutput(name) && planned[name]),
      mixed = unseen.filter((name) => !isOutput(name));
    if (rewritten.length) {
      rowLog.note('limit', `${some(rewritten)} changed during the run, and is taken for its commands' own output.`);
    }
    if (!mixed.length) return;
    rowLog.note('departure', `${some(mixed)} changed during the run, so its rows may come from two versions.`);
    throw tampered(
      `${some(mixed)} changed during the run, so its rows may come from two versions; start anew with --fresh`,
    );
  };
}
