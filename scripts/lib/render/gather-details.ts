// Chooses the cases for the HTML report, and gathers their texts within the page's limits.
import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import * as z from 'zod';
import { Tally } from '../analyze/tally.ts';
import type { Blobs } from '../records/blobs.ts';
import { readChanges } from '../records/changes.ts';
import { isUnscored } from '../records/grades.ts';
import { conform, tryJson } from '../records/parse.ts';
import type { Case, Plan } from '../records/plan.ts';
import { ToolUse } from '../records/rows.ts';
import { count } from '../words.ts';
import { type CaseDetail, type Details, type GradedTrial, PAGE, type Passage, type RowTexts } from './details.ts';
import type { GradedRun } from './graded-run.ts';
import { TextBudget } from './text-budget.ts';

const CASE_FILES_SHOWN = 3;
const CHANGED_FILES_SHOWN = 50;
const FILE_BYTES = 2 ** 20;
/** The part of the characters that is kept for the cases that moved or have no score. */
const FAVOURED = 0.75;

const WITHHELD = '(withheld from this copy of the run)';

const textOf = (blobs: Blobs, hash: string): string => blobs.withheld.has(hash) ? WITHHELD : blobs.text(hash);

function fileText(blobs: Blobs, hash: string): string {
  if (blobs.withheld.has(hash)) return WITHHELD;
  const { size } = statSync(blobs.path(hash)), bytes = size <= FILE_BYTES && blobs.read(hash);
  return bytes && isUtf8(bytes) ? bytes.toString() : `(${count(size, 'byte')}, not shown)`;
}

function transcriptOf(blobs: Blobs, hash: string): Passage[] {
  if (blobs.withheld.has(hash)) return [{ label: 'Tool calls', text: WITHHELD }];
  return conform(z.array(ToolUse), tryJson(blobs.text(hash)), blobs.path(hash)).map((use) => ({
    label: `${use.name}${use.failed ? ' (failed)' : ''}: ${use.input}`,
    text: use.output,
  }));
}

/** For a row that was stored without a diff. */
function changedFiles(blobs: Blobs, changes?: string): Passage[] {
  if (changes && blobs.withheld.has(changes)) return [{ label: 'Changes', text: WITHHELD }];
  return readChanges(blobs, changes).map(({ path, sha256, link }, at) => ({
    label: sha256 ? path : `${path} (${link === undefined ? 'removed' : 'a link'})`,
    text: sha256 ? at < CHANGED_FILES_SHOWN ? fileText(blobs, sha256) : '(not shown)' : link ?? '',
  }));
}

function textsOf({ grade, row }: GradedTrial, blobs: Blobs): RowTexts {
  return {
    answer: row?.answer,
    evidence: row?.evidence?.join(', '),
    extracted: grade.extracted === row?.answer.trim() ? undefined : grade.extracted,
    detail: grade.detail,
    findings: grade.audit?.findings.map(({ kind, first }) => ({ label: kind, text: first })),
    rounds: row?.rounds?.map(({ answer, shown, feedback: { ok, diagnostics } }) => ({
      answer,
      ok,
      shown,
      diagnostics: diagnostics.map(({ severity, code, message }) => ({ label: `${severity} ${code}`, text: message })),
    })),
    context: row?.context?.map(({ id, exit, output }) => ({
      label: `${id}, exit ${exit}`,
      text: textOf(blobs, output),
    })),
    changes: row?.diff ? [{ label: 'Diff', text: textOf(blobs, row.diff) }] : changedFiles(blobs, row?.changes),
    output: grade.output ? textOf(blobs, grade.output) : undefined,
    transcript: row?.transcript ? transcriptOf(blobs, row.transcript) : undefined,
  };
}

function aboutOf({ vars, key, files }: Case, { trees }: Plan, blobs: Blobs): Passage[] {
  const listed = Object.entries(files ? trees[files] : {});
  const texts = [
    ...Object.entries(vars),
    ...listed.length > CASE_FILES_SHOWN
      ? [['Files', listed.map(([path]) => path).join(', ')]]
      : listed.map(([path, { sha256 }]) => [path, fileText(blobs, sha256)]),
    ['Key', key.answer],
    ['Also accepted', key.aliases?.join('\n')],
    ['Stale', key.stale?.join('\n')],
    ['Evidence', key.evidence?.map(({ file }) => file).join(', ')],
    ['Reference', typeof key.reference === 'string' ? key.reference : undefined],
  ];
  return texts.flatMap(([label, text]) => text ? { label: label!, text } : []);
}

const rank = ({ lost, gained, unscored }: CaseDetail): number => lost ? 0 : gained ? 1 : unscored ? 2 : 3;
const isFavoured = (kase: CaseDetail): boolean => rank(kase) < 3;

/** The cases that fit on the page, as yet without their texts. They move exactly as the report counts them. */
async function chooseCases({ folder, frozen, unneeded }: GradedRun): Promise<CaseDetail[]> {
  const { plan } = frozen, tally = new Tally(plan), grades = await folder.readGrades(frozen);
  await grades.all((record) => tally.add(record, grades.place));
  tally.setAside(unneeded);
  const all = [...plan.cases.keys()], size = plan.arms.length * plan.repeats;
  const byArm = plan.arms.map((_, arm) => tally.scores.differences(all, arm).observed);
  const lacking = new Set<number>();
  for (let trial = 0; trial < tally.trialIndex.size; trial++) {
    if (isUnscored(tally.outcome(trial))) lacking.add(tally.trialIndex.caseAt(trial));
  }
  return all.map((at): CaseDetail => {
    const differences = byArm.map((observed) => Math.abs(observed[at]) <= 1e-9 ? 0 : observed[at]);
    const [gained, lost] = [1, -1].map((sign) => differences.some((difference) => difference * sign > 0));
    return { at, differences, gained, lost, unscored: lacking.has(at), about: [], rows: [] };
  })
    // If only some fit, gains and losses have the same chance of a place.
    .sort((a, b) => Math.max(rank(a), 1) - Math.max(rank(b), 1)).slice(0, PAGE.rows / size)
    .sort((a, b) => rank(a) - rank(b));
}

export async function gatherDetails(run: GradedRun): Promise<Details> {
  const { frozen: { plan }, folder: { blobs }, rowsHash } = run, size = plan.arms.length * plan.repeats;
  const cases = await chooseCases(run), byId = new Map(cases.map((kase) => [plan.cases[kase.at].id, kase]));
  // A case's own texts take a share, as each of its rows does.
  const takers = cases.length * (size + 1), favoured = cases.filter(isFavoured).length * (size + 1);
  const reserved = Math.min(favoured * PAGE.rowCharacters, PAGE.characters * Math.max(FAVOURED, favoured / takers));
  const first = new TextBudget(reserved, favoured),
    rest = new TextBudget(PAGE.characters - reserved, takers - favoured);
  let clipped = 0;
  function fit<T>(kase: CaseDetail, texts: T): { value: T; clipped: boolean } {
    const fitted = (isFavoured(kase) ? first : rest).fit(texts);
    clipped += Number(fitted.clipped);
    return fitted;
  }

  for (const kase of cases) kase.about = fit(kase, aboutOf(plan.cases[kase.at], plan, blobs)).value;
  for await (const trial of run.trials()) {
    const kase = byId.get(trial.kase.id);
    if (!kase) continue;
    const { outcome, grade: { score, near, spend = {} } } = trial,
      { value, clipped } = fit(kase, textsOf(trial, blobs));
    const tokens = spend.inputTokens! + spend.outputTokens! || undefined;
    kase.rows[trial.at % size] = Object.assign(value, {
      outcome,
      score,
      near: Boolean(near),
      tokens,
      ms: spend.ms,
      clipped,
    });
  }
  return { plan, rowsHash, cases, clipped };
}
