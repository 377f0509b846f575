// A run folder made from given rows, for tests and benchmarks of the views.
import { join } from 'node:path';
import { saveReport, tallyGrades } from '../lib/analyze/analyze.ts';
import { gradeRun } from '../lib/grade/grade.ts';
import { scratchDir } from '../lib/host/scratch.ts';
import { RunFolder } from '../lib/records/folder.ts';
import { writeLog } from '../lib/records/log-writer.ts';
import { freeze, onlyGrader, PLAN_FORMAT } from '../lib/records/plan.ts';
import { ANALYSIS_METHOD } from '../lib/records/report.ts';
import { type Row, ROWS_FORMAT } from '../lib/records/rows.ts';

type Maker = (kase: number, arm: number, store: (text: string) => string) => Partial<Row> | undefined;

/** Gives a folder that holds `run`. A row is correct if its `score` is 1, and missing if `rowOf` gives none. */
export async function madeRun(ids: string[], rowOf: Maker, arms = ['old', 'new']): Promise<string> {
  const dir = scratchDir(), folder = new RunFolder(join(dir, 'run'));
  const frozen = freeze({
    format: PLAN_FORMAT,
    name: 'made',
    imported: 'a test',
    arms: arms.map((name) => ({ name, prompt: '', generator: { type: 'external' } })),
    graders: onlyGrader({ type: 'exact' }),
    methods: { generators: arms.map(() => 'external/1'), graders: ['imported/1'], analysis: ANALYSIS_METHOD },
    cases: ids.map((id, at) => ({ id, stratum: at % 2 ? 'odd' : 'even', vars: {}, key: {} })),
    order: [...ids.keys()],
    pins: {},
  });
  folder.savePlan(frozen);
  await writeLog<Row>(
    folder,
    folder.path('rows.jsonl'),
    { format: ROWS_FORMAT, input: frozen.hash },
    frozen,
    (emit) => {
      for (const [kase, id] of ids.entries()) {
        for (const [at, arm] of arms.entries()) {
          const row = rowOf(kase, at, (text) => folder.blobs.put(text));
          if (row) emit({ type: 'row', case: id, arm, repeat: 1, answer: '', ...row });
        }
      }
    },
  );
  await gradeRun(folder, frozen);
  saveReport(folder, await tallyGrades(await folder.readGrades(frozen)));
  return dir;
}

export const numbered = (count: number): string[] => Array.from({ length: count }, (_, at) => `c${at}`);
