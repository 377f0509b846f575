// Opens the run folder for `study`, with the rows of earlier runs that still hold.
import { resolve } from 'node:path';
import { badInput } from '../errors.ts';
import { withRunLock } from '../host/lock.ts';
import { earlierRuns } from '../identity/earlier-runs.ts';
import type { Planned } from '../plan/make-plan.ts';
import { folderFor, savePlan } from '../plan/save-plan.ts';
import { RunFolder } from '../records/folder.ts';
import { type Frozen, type Plan, rowCount } from '../records/plan.ts';
import { dollars } from '../render/phrases.ts';
import type { Choice } from '../reuse/choose.ts';
import { hasValidReport } from '../run/run.ts';
import { count, grouped, some } from '../words.ts';

export interface Reusing {
  out?: string;
  fresh?: boolean;
  reuse?: string;
  say(text: string): void;
}

function describe({ takings, rows, rowCost }: Choice, plan: Plan): string {
  const lacking = rowCount(plan) - rows,
    from = takings.filter(({ trials }) => trials.size).map(({ folder }) => folder.dir);
  const cost = rowCost ? `about ${dollars(rowCost * lacking)}` : 'at a cost that is not known';
  const reused = rows
    ? `Reusing ${count(rows, 'row')} from ${some(from, 2)}`
    : 'Reusing 0 rows, as no earlier pair was asked the same';
  return `${reused}; asking for ${lacking ? `${grouped(lacking)}, ${cost}` : '0, at no cost'}.`;
}

const callsRemoteServer = ({ arms }: Plan): boolean =>
  arms.some(({ mcp }) => Object.values(mcp).some(({ url }) => url));

function runsOf({ plan, pinner }: Planned, { fresh, reuse }: Reusing): RunFolder[] {
  if (fresh && reuse) throw badInput('--fresh and --reuse exclude each other; give one');
  if (reuse) new RunFolder(reuse).need('rows.jsonl');
  if (fresh) return [];
  // Nothing shows whether a server at an address has changed, so a finished run of such a study is not handed back.
  return earlierRuns(plan, pinner.dir, true).filter((run) => !callsRemoteServer(plan) || !hasValidReport(run));
}

/** Says what would be reused. A smoke run is there to try the set-up, so it reuses nothing. */
async function choose(
  { plan, pinner }: Planned,
  earlier: RunFolder[],
  { reuse, say }: Reusing,
): Promise<Choice | undefined> {
  if (plan.smoke || !(reuse || (earlier.length && !callsRemoteServer(plan)))) return undefined;
  const { chooseRows } = await import('../reuse/choose.ts'), named = reuse ? new RunFolder(reuse) : undefined;
  const others = earlier.filter(({ dir }) => !reuse || resolve(dir) !== resolve(reuse));
  const choice = await chooseRows(plan, { studyDir: pinner.dir, earlier: others, named, say });
  say(describe(choice, plan));
  return choice;
}

export async function previewReuse(planned: Planned, options: Reusing): Promise<void> {
  const earlier = runsOf(planned, options), own = folderFor(planned, { ...options, earlier });
  await choose(planned, own.has('rows.jsonl') ? [own] : earlier, options);
}

export async function openRun(planned: Planned, options: Reusing): Promise<[RunFolder, Frozen]> {
  const earlier = runsOf(planned, options), [folder, frozen] = await savePlan(planned, { ...options, earlier });
  if (folder.has('rows.jsonl')) return [folder, frozen];
  await withRunLock(folder, async () => {
    const choice = !folder.has('rows.jsonl') && await choose(planned, earlier, options);
    if (choice) await (await import('../reuse/copy.ts')).copyChoice(choice, folder, frozen);
  });
  return [folder, frozen];
}
