// Loads what each view needs of a run folder. Nothing is executed, and nothing is shown unchecked.
import type { Gate } from '../analyze/gate.ts';
import { tampered } from '../errors.ts';
import { hashFile } from '../records/canonical.ts';
import type { RunFolder } from '../records/folder.ts';
import { RESTORE } from '../records/parse.ts';
import { parseReport, type Report } from '../records/report.ts';
import { renderCsv } from './csv.ts';
import { renderHtml } from './html/page.ts';
import { renderJunit } from './junit.ts';
import { renderMarkdown } from './markdown.ts';
import { renderText } from './text.ts';
import { gatherExhibits } from './gather-details.ts';
import { GradedRun } from './graded-run.ts';

type Output = string | Iterable<string> | AsyncIterable<string>;
type View = (report: Report, folder: RunFolder, gate?: Gate) => Output | Promise<Output>;

const VIEWS = {
  text: (report) => renderText(report),
  markdown: (report) => renderMarkdown(report),
  html: async (report, folder) => renderHtml(report, await gatherExhibits(await GradedRun.open(folder, report))),
  junit: (report, _, gate) => renderJunit(report, gate),
  csv: async (report, folder) => renderCsv((await GradedRun.open(folder, report)).trials()),
} satisfies Record<string, View>;

export const FORMATS = Object.keys(VIEWS) as (keyof typeof VIEWS)[];

export const render = async (format: keyof typeof VIEWS, ...given: Parameters<View>): Promise<Output> =>
  await (VIEWS[format] as View)(...given);

/** A summary needs report.json alone, but it must not stand beside a plan or grades that it was not made from. */
export function checkedReport(folder: RunFolder): Report {
  const path = folder.path('report.json'), report = parseReport(folder.readText('report.json'), path);
  for (const [artifact, hash] of [['plan.json', report.plan], ['grades.jsonl', report.input]] as const) {
    if (!folder.has(artifact) || hashFile(folder.path(artifact)) === hash) continue;
    throw tampered(`${folder.path(artifact)} is not the file that ${path} was made from; ${RESTORE}`);
  }
  return report;
}
