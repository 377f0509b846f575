import { existsSync, readdirSync } from 'node:fs';
import { ANALYSIS_METHOD } from './analyze/report.ts';
import { tampered } from './errors.ts';
import { gradeRows } from './grade/grade-rows.ts';
import { usesTools } from './grade/row-grader.ts';
import { executes } from './graders/grader.ts';
import type { RunFolder } from './records/folder.ts';
import { Judgement, JUDGEMENTS_FORMAT } from './records/judgements.ts';
import { LogReader } from './records/log-reader.ts';
import { RESTORE } from './records/parse.ts';
import type { Frozen, Pins, Plan } from './records/plan.ts';
import { parseReport, type Report, reportText } from './records/report.ts';
import { Roster } from './records/trial-index.ts';
import { describeTrial, hasFailed } from './records/rows.ts';
import { amendmentOf, analyzeGrades } from './analyze/analyze.ts';
import { gradesHeader } from './grade/grade.ts';

export interface VerifyOptions {
  /** Also run the graders that the folder names. Only for a folder that you trust. */
  exec?: boolean;
}

export interface Verified {
  plan: string;
  report: Report;
  blobs: number;
  /** What was checked by hash alone, and why. */
  notRecomputed: string[];
}

function checkPinned(folder: RunFolder, { sources, fixtures, code }: Pins, trees: Plan['trees'] = {}): void {
  for (const [name, hash] of [sources, fixtures, code].flatMap(Object.entries)) folder.blobs.path(hash, name);
  for (const [name, { sha256 }] of Object.values(trees).flatMap(Object.entries)) folder.blobs.path(sha256, name);
}

/** Checks the rows and their blobs without grading them. Gives their hash. */
async function checkRows(folder: RunFolder, frozen: Frozen): Promise<string> {
  const rows = await folder.readRows(frozen), roster = new Roster(frozen.plan);
  return rows.all((record) => {
    if (record.type === 'note') return;
    const trial = roster.admit(record, rows.place);
    if (record.type === 'row' && !hasFailed(record)) roster.settle(trial);
    record.blobs?.forEach((blob) => folder.blobs.path(blob, rows.place()));
  });
}

/** Enough of a line's checksum to find the first line that differs. */
const brief = (checksum: string): number => parseInt(checksum.slice(0, 7), 16);

/** Checks one grades.jsonl and its report: the registered ones, or an exploratory pair. */
async function checkResults(
  folder: RunFolder,
  frozen: Frozen,
  { exec }: VerifyOptions,
  notes: string[],
): Promise<Report> {
  const grades = await folder.readGrades(frozen), { header, name } = grades, stored: number[] = [];
  const chain = grades.chain.fork();
  const report = await analyzeGrades(grades, () => stored.push(brief(grades.chain.last)));
  const amendment = amendmentOf(grades), expected = gradesHeader(frozen.plan, header.input, amendment);
  if (amendment?.name !== folder.exploratory) {
    throw tampered(`${name}:1: these grades belong in another folder; ${RESTORE}`);
  }
  if (amendment?.pins) checkPinned(folder, amendment.pins);
  if (folder.has('judgements.jsonl')) {
    await (await LogReader.open(folder.path('judgements.jsonl'), JUDGEMENTS_FORMAT, Judgement, frozen)).all(() => {});
  }

  const obstacle = header.method !== expected.method
    ? `it was made by method ${header.method}, and this release has ${expected.method}`
    : !exec && executes(amendment?.grader ?? frozen.plan.grader) &&
      'its grader runs a program; --exec allows that, for a folder that you trust';
  let rowsHash: string, fault: string | undefined;
  if (obstacle) {
    notes.push(`${name} was not recomputed: ${obstacle}`);
    rowsHash = await checkRows(folder, frozen);
    if (header.method === expected.method && frozen.plan.arms.some(usesTools)) {
      await (await import('./grade/audit.ts')).checkAudits(folder, frozen);
    }
  } else {
    rowsHash = await gradeRows(await folder.readRows(frozen), folder, (record) => {
      chain.record(record);
      if (fault || stored[chain.lines - 2] === brief(chain.last)) return;
      fault = `${name}:${chain.lines}${
        record.type === 'grade'
          ? ` (${describeTrial(record)}): grading its row gives "${record.outcome}", not this line`
          : ': grading gives another line'
      }`;
    }, { amendment, offline: true });
    chain.seal();
    if (chain.hash !== grades.hash) fault ??= `${name}: grading the rows gives other bytes`;
  }
  if (rowsHash !== header.input) {
    throw tampered(`${folder.path('rows.jsonl')} is not the file that ${name} was made from; ${RESTORE}`);
  }
  if (fault) throw tampered(`${fault}; ${RESTORE}`);

  const path = folder.path('report.json');
  if (folder.exploratory && !folder.has('report.json')) return report;
  const text = folder.readText('report.json'), saved = parseReport(text, path);
  if (saved.input !== grades.hash || saved.plan !== frozen.hash) {
    throw tampered(`${path} was not made from ${name}; ${RESTORE}`);
  }
  if (saved.method !== ANALYSIS_METHOD) {
    notes.push(
      `${path} was not recomputed: it was made by method ${saved.method}, and this release has ${ANALYSIS_METHOD}`,
    );
  } else if (text !== reportText(report)) {
    throw tampered(`${path}: analysing the grades gives another report; ${RESTORE}`);
  }
  return saved;
}

/** Checks every hash in a run folder, and recomputes its grades and reports. It writes nothing and makes no call. */
export async function verifyRun(folder: RunFolder, options: VerifyOptions = {}): Promise<Verified> {
  const stages = ['plan.json', 'rows.jsonl', 'grades.jsonl', 'report.json'] as const;
  const gap = stages.find((stage, at) => !folder.has(stage) && stages.slice(at).some(folder.has));
  if (gap) throw tampered(`${folder.path(gap)} is missing; ${RESTORE}`);

  const frozen = folder.readPlan(), notRecomputed: string[] = [];
  checkPinned(folder, frozen.plan.pins, frozen.plan.trees);
  const blobs = (existsSync(folder.blobs.dir) ? readdirSync(folder.blobs.dir) : []).filter((name) =>
    !name.startsWith('.')
  );
  for (const blob of blobs) folder.blobs.path(blob);
  if (!folder.has('grades.jsonl')) await checkRows(folder, frozen);

  const report = await checkResults(folder, frozen, options, notRecomputed);
  for (const exploration of folder.explorations()) {
    if (exploration.has('grades.jsonl')) await checkResults(exploration, frozen, options, notRecomputed);
  }
  return { plan: frozen.hash, report, blobs: blobs.length, notRecomputed };
}
