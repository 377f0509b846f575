// Copies the chosen rows into a new run, with their blobs and the grading that was paid for, so that it stands alone.
import { isServed } from '../generators/generator.ts';
import type { Blobs } from '../records/blobs.ts';
import { canonical } from '../records/canonical.ts';
import type { RunFolder } from '../records/folder.ts';
import { JUDGEMENTS_FORMAT, JudgementsRecord } from '../records/judgements.ts';
import { LogReader } from '../records/log-reader.ts';
import { writeLog } from '../records/log-writer.ts';
import type { Frozen, Plan } from '../records/plan.ts';
import { ROWS_FORMAT, type RowsRecord } from '../records/rows.ts';
import { TrialIndex } from '../records/trial-index.ts';
import { count } from '../words.ts';
import type { Choice, Taking } from './choose.ts';

function copyBlob(from: Blobs, to: Blobs, hash?: string): void {
  if (hash && from.has(hash)) to.putFile(from.path(hash), hash);
}

async function copyRows(
  taking: Taking,
  to: RunFolder,
  index: TrialIndex,
  emit: (record: RowsRecord) => void,
): Promise<void> {
  const { folder, frozen, trials } = taking;
  // What was stated of an outside agent holds for its rows wherever they go.
  if (isServed(frozen.plan.arms[0])) taking.notes.filter(({ kind }) => kind === 'limit').forEach(emit);
  await (await folder.readRows(frozen)).each((record) => {
    const trial = record.type === 'note' ? undefined : trials.get(taking.index.find(record)!);
    if (record.type === 'note' || trial === undefined) return;
    record.blobs?.forEach((hash) => copyBlob(folder.blobs, to.blobs, hash));
    const leftovers = record.type === 'step' ? record.reply.leftovers : record.type === 'row' && record.leftovers;
    if (leftovers) copyBlob(folder.blobs.leftovers, to.blobs.leftovers, leftovers);
    emit({ ...record, ...index.idAt(trial), reused: record.reused ?? frozen.hash });
  });
}

/** A case's calibration depends on the files of every arm. */
const workspacesOf = ({ arms }: Plan): string =>
  canonical(
    arms.map(({ files, filesByCase, removes, tools }) => canonical({ files, filesByCase, removes, tools })).sort(),
  );

async function gradingOf(taking: Taking, to: RunFolder, index: TrialIndex): Promise<JudgementsRecord[]> {
  const { folder, frozen, trials, gradedAlike } = taking, records: JudgementsRecord[] = [];
  if (!taking.isGradedAlike || !folder.has('judgements.jsonl')) return [];
  const calibrated = workspacesOf(frozen.plan) === workspacesOf(index.plan) ? [...gradedAlike] : [];
  const cases = new Set(calibrated.map((trial) => taking.index.idAt(trial).case));
  const log = await LogReader.open(folder.path('judgements.jsonl'), JUDGEMENTS_FORMAT, JudgementsRecord, frozen);
  await log.each((record) => {
    // A judge's reply is found by what it was asked. It was paid for by the earlier run, whether or not it is used.
    if (record.type === 'judgement' && record.reply) records.push({ ...record, spend: {} });
    if (record.type === 'calibration' && cases.has(record.case)) {
      copyBlob(folder.blobs, to.blobs, record.blob);
      records.push({ ...record, spend: undefined });
    }
    if (record.type !== 'result' || record.result.outcome === 'ungradable') return;
    const trial = taking.index.find(record)!;
    if (!gradedAlike.has(trial)) return;
    copyBlob(folder.blobs, to.blobs, record.result.output);
    records.push({ ...record, ...index.idAt(trials.get(trial)!) });
  });
  return records;
}

/** The folder must have no rows, and be locked. They appear last, and whole. */
export async function copyChoice({ takings, singles }: Choice, folder: RunFolder, frozen: Frozen): Promise<void> {
  const index = new TrialIndex(frozen.plan), used = takings.filter(({ trials }) => trials.size);
  if (!used.length) return;
  const grading = (await Promise.all(used.map((taking) => gradingOf(taking, folder, index)))).flat();
  if (grading.length) {
    const header = { format: JUDGEMENTS_FORMAT, input: frozen.hash };
    await writeLog<JudgementsRecord>(
      folder,
      folder.path('judgements.jsonl'),
      header,
      frozen,
      (emit) => grading.forEach(emit),
    );
  }
  const header = { format: ROWS_FORMAT, input: frozen.hash };
  await writeLog<RowsRecord>(folder, folder.path('rows.jsonl'), header, frozen, async (emit) => {
    for (const taking of used) await copyRows(taking, folder, index, emit);
    if (!singles) return;
    const text = `With --reuse, ${count(singles, 'row was', 'rows were')} taken without the rest of the pair. ` +
      'Those arms were not asked at the same time, so a change in the model between the runs would pass for an effect.';
    emit({ type: 'note', kind: 'departure', text });
  });
}
