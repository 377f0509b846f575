import { buildReport } from './report.ts';
import { Tally } from './tally.ts';
import { Amendment, type GradesRecord } from '../records/grades.ts';
import type { LogReader } from '../records/log-reader.ts';
import { conform } from '../records/parse.ts';
import type { Report } from '../records/report.ts';

export const amendmentOf = ({ header, name }: LogReader<GradesRecord>): Amendment | undefined =>
  conform(Amendment.optional(), header.exploratory, `${name}:1`);

/** `onRecord` sees each record once it is known to belong. */
export async function analyzeGrades(grades: LogReader<GradesRecord>, onRecord?: () => void): Promise<Report> {
  const { plan, hash } = grades.frozen, tally = new Tally(plan);
  const input = await grades.all((record) => {
    tally.add(record, grades.place);
    onRecord?.();
  });
  return buildReport(tally, { plan: hash, input }, amendmentOf(grades));
}
