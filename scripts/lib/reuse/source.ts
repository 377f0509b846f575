// An earlier run, as far as a new plan can use its rows.
import { generatorOf, isAgent } from '../generators/generator.ts';
import type { RunFolder } from '../records/folder.ts';
import { answerSeconds, type Frozen, type Plan } from '../records/plan.ts';
import { hasFailed, type Note, type TrialRecord } from '../records/rows.ts';
import { TrialIndex } from '../records/trial-index.ts';

/** What a trial has that is worth keeping: its result, or only some of its replies. */
export const HAS = { nothing: 0, replies: 1, result: 2 } as const;

export interface Source {
  folder: RunFolder;
  frozen: Frozen;
  index: TrialIndex;
  /** One of HAS for each trial. */
  has: Uint8Array;
  /** The trials whose ignored files are gone, so that only a recorded grade can serve. */
  needsItsGrade: Set<number>;
  notes: Note[];
  /** The mean cost of a row, if that is known. */
  rowCost?: number;
}

/** A row that ran out of time might not under a longer limit, and a slow one would under a shorter. */
function fitsTimeout(record: TrialRecord, before: number, now: number): boolean {
  const reply = record.type === 'step' ? record.reply : record.type === 'row' ? record : undefined;
  if (before === now || !reply) return true;
  return reply.ended === 'timeout' ? now < before : now > before || (record.spend?.ms ?? 0) < now * 1000;
}

export async function readSource(folder: RunFolder, frozen: Frozen, plan: Plan): Promise<Source> {
  const old = frozen.plan,
    index = new TrialIndex(old),
    has = new Uint8Array(index.size),
    rows = await folder.readRows(frozen);
  const notes: Note[] = [], unfit = new Set<number>(), needsItsGrade = new Set<number>();
  const timeLimits = old.arms.map((arm) =>
    generatorOf(arm.generator).answers === 'live' && [old, plan].map((design) => answerSeconds(design, isAgent(arm)))
  );
  let cost = 0, results = 0;
  await rows.each((record) => {
    if (record.type === 'note') return void notes.push(record);
    const trial = index.admit(record, rows.place);
    cost += record.spend?.callsWithoutCost && record.type !== 'attempt' ? NaN : record.spend?.costUsd ?? 0;
    const limits = timeLimits[index.armAt(trial)];
    if (limits && !fitsTimeout(record, limits[0], limits[1])) unfit.add(trial);
    if (record.blobs?.some((hash) => !folder.blobs.has(hash))) unfit.add(trial);
    const leftovers = record.type === 'step' ? record.reply.leftovers : record.type === 'row' && record.leftovers;
    if (leftovers && !folder.blobs.leftovers.has(leftovers)) needsItsGrade.add(trial);
    if (record.type === 'step') has[trial] = HAS.replies;
    if (record.type !== 'row' || hasFailed(record)) return;
    index.settle(trial);
    has[trial] = HAS.result;
    results++;
  });
  for (const trial of unfit) has[trial] = HAS.nothing;
  // A later release went on with this run, and its rows do not say which generator made them.
  if (notes.some(({ data }) => data?.method)) has.fill(HAS.nothing);
  return { folder, frozen, index, has, needsItsGrade, notes, rowCost: cost / results || undefined };
}
