import type { RunFolder } from '../records/folder.ts';
import type { Grade, GradesRecord } from '../records/grades.ts';
import type { LogReader } from '../records/log-reader.ts';
import { isFirstAnalysis } from '../records/report.ts';
import { hasFailed, type Row, type RowsRecord } from '../records/rows.ts';
import { addSpend, type Spend } from '../records/spend.ts';
import { TrialIndex } from '../records/trial-index.ts';
import type { GradingOptions } from './recording-grader.ts';
import { RowGrader } from './row-grader.ts';

/** What a trial spent before its result, in all and on replies, the models that answered, and its latest failed row. */
type Running = { spend: Spend; own: Spend; hasAttempts?: true; retried?: string; models: Set<string>; failed?: Row };

/**
 * Streams rows into the records of grades.jsonl: one grade for each trial, in the order of the rows, carrying the
 * spend of all its attempts. Trials that never got a result come last. Gives the hash of the rows.
 */
export async function gradeRows(
  rows: LogReader<RowsRecord>,
  folder: RunFolder,
  emit: (record: GradesRecord) => void,
  { jobs = 8, ...options }: GradingOptions & { jobs?: number },
): Promise<string> {
  const rowGrader = await RowGrader.open(folder, rows.frozen, options), { plan } = rowGrader;
  const trialIndex = new TrialIndex(plan);
  const running = new Map<number, Running>(), window: (GradesRecord | Promise<GradesRecord>)[] = [];

  function push(record: GradesRecord | Promise<GradesRecord>): Promise<void> | void {
    if (!window.length && !(record instanceof Promise)) return emit(record);
    // A failure is raised in its turn.
    if (record instanceof Promise) record.catch(() => {});
    if (window.push(record) >= jobs) return Promise.resolve(window.shift()!).then(emit);
  }

  function gradeOf(trial: number, row: Row, before?: Running): Grade | Promise<Grade> {
    const spend = before?.spend ?? row.spend, models = before ? [...before.models] : row.model ? [row.model] : [];
    const history = before && !isFirstAnalysis(plan.methods.analysis) &&
      { retried: before.retried, ownSpend: before.hasAttempts && before.own };
    const charge = (grade: Grade): Grade =>
      Object.assign(grade, history, { spend, models: models.length ? models : undefined });
    const grade = rowGrader.grade(row, plan.cases[trialIndex.caseAt(trial)]);
    return grade instanceof Promise ? grade.then(charge) : charge(grade);
  }

  let hash: string, judging: Spend | undefined;
  try {
    rowGrader.judgements.keepsBudget = !options.amendment;
    if (!options.offline) await rowGrader.judgements.saveAdopted();
    hash = await rows.all((record) => {
      if (record.type === 'note') return record.kind === 'log' ? undefined : push(record);
      const trial = trialIndex.admit(record, rows.place), isResult = record.type === 'row' && !hasFailed(record);
      if (options.offline) record.blobs?.forEach((blob) => folder.blobs.path(blob, rows.place()));
      if (!isResult && !running.has(trial)) running.set(trial, { spend: {}, own: {}, models: new Set() });
      const sofar = running.get(trial);
      if (sofar) {
        addSpend(sofar.spend, record.spend);
        if (record.type === 'attempt') sofar.hasAttempts = true;
        else addSpend(sofar.own, record.spend);
        if (isResult && sofar.failed) sofar.retried = sofar.failed.error ?? 'an error';
        const model = record.type === 'step' ? record.reply.model : record.type === 'row' && record.model;
        if (model) sofar.models.add(model);
        if (record.type === 'row') sofar.failed = record;
      }
      if (!isResult) return;
      trialIndex.settle(trial);
      running.delete(trial);
      return push(gradeOf(trial, record, sofar));
    });
    for (const [trial, sofar] of running) {
      const { failed, spend } = sofar;
      await push(
        failed
          ? gradeOf(trial, failed, sofar)
          : { type: 'grade', ...trialIndex.idAt(trial), outcome: 'missing', spend },
      );
    }
    for (const record of window) emit(await record);
  } finally {
    await Promise.allSettled(window);
    judging = await rowGrader.close();
  }
  if (judging) emit({ type: 'judging', spend: judging });
  return hash;
}
