// Grades that judgements.jsonl does not account for, and that this release could not make again for free.
import { existsSync } from 'node:fs';
import type { RunFolder } from '../records/folder.ts';
import { GRADES_FORMAT, GradesRecord } from '../records/grades.ts';
import { LogReader } from '../records/log-reader.ts';
import type { Frozen } from '../records/plan.ts';
import { splitMethods } from '../records/versions.ts';
import type { RecordingGrader } from './recording-grader.ts';

/** Hands the graders their results by an older method, and those of version 1, which kept a program's nowhere else. */
export async function adoptEarlierGrades(folder: RunFolder, frozen: Frozen, graders: RecordingGrader[]): Promise<void> {
  const path = [folder.path('grades.jsonl'), folder.outdatedGrades].find(existsSync);
  if (!path) return;
  const grades = await LogReader.open(path, GRADES_FORMAT, GradesRecord, frozen);
  const methods = splitMethods(grades.header.method);
  const adopting = graders.filter(({ method, facts }, at) =>
    method !== methods[at] || (grades.version === 1 && facts.runsProgram)
  );
  if (!adopting.length) return await grades.close();
  await grades.all((record) => {
    if (record.type === 'grade') { for (const grader of adopting) grader.adopt(record); }
  });
}
