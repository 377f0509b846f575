import { rmSync } from 'node:fs';
import { incomplete } from '../errors.ts';
import { gradeRows } from './grade-rows.ts';
import { methodOf } from '../graders/grader.ts';
import { hashFile } from '../records/canonical.ts';
import type { Header } from '../records/chain.ts';
import type { RunFolder } from '../records/folder.ts';
import { type Amendment, GRADES_FORMAT, type GradesRecord, UNSCORED } from '../records/grades.ts';
import { LogReader } from '../records/log-reader.ts';
import { writeLog } from '../records/log-writer.ts';
import { type Frozen, type Plan, rowCount } from '../records/plan.ts';

export interface GradeOptions {
  jobs?: number;
  /** Grade other than as planned, into the folder's `exploratory` part. */
  amendment?: Amendment;
  /** Ask a judge again where its recorded reply holds no verdict. */
  rejudge?: boolean;
  /** Sees each record as it is written. */
  onRecord?: (record: GradesRecord) => void;
}

export const gradesHeader = (plan: Plan, input: string, amendment?: Amendment): Header => ({
  format: GRADES_FORMAT,
  input,
  method: plan.imported ? 'imported/1' : methodOf(amendment?.grader ?? plan.grader),
  exploratory: amendment,
});

/** Writes grades.jsonl. Gives its hash, and how many rows have no score though they should. */
export function gradeRun(
  folder: RunFolder,
  frozen: Frozen,
  options: GradeOptions = {},
): Promise<{ hash: string; unscored: number }> {
  const { plan } = frozen, { jobs, amendment, rejudge, onRecord } = options;
  return folder.locked(async () => {
    const rowsPath = folder.need('rows.jsonl'), path = folder.path('grades.jsonl');
    if (!LogReader.looksSealed(rowsPath)) {
      await (await folder.readRows(frozen)).each(() => {});
      throw incomplete(
        `${rowsPath} has no seal: it was cut off, or its run was interrupted; \`armslength run ${folder.dir}\` finishes it`,
      );
    }
    const before = folder.has('grades.jsonl') && hashFile(path);
    let graded = 0, unscored = 0;
    const hash = await writeLog<GradesRecord>(
      folder,
      path,
      gradesHeader(plan, hashFile(rowsPath), amendment),
      frozen,
      async (emit) =>
        gradeRows(await folder.readRows(frozen), folder, (record) => {
          emit(record);
          onRecord?.(record);
          if (record.type !== 'grade') return;
          graded++;
          if ((UNSCORED as readonly string[]).includes(record.outcome)) unscored++;
        }, { jobs, amendment, rejudge }),
    );
    if (hash !== before) rmSync(folder.path('report.json'), { force: true });
    // Under early stopping, only the analysis can tell which rows were needed.
    return { hash, unscored: plan.stopEarly ? 0 : unscored + rowCount(plan) - graded };
  });
}
