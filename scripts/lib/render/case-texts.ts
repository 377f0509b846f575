// The texts of one case and of its rows, read from the run folder.
import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import * as z from 'zod';
import { isAgent } from '../generators/generator.ts';
import { openingMessages, WORDING } from '../generators/prompt.ts';
import type { Message } from '../generators/types.ts';
import type { Blobs } from '../records/blobs.ts';
import { readChanges } from '../records/changes.ts';
import { baselineOf, comparedArms } from '../records/decision.ts';
import { type Grade, type Outcome, partOf } from '../records/grades.ts';
import { conform, tryJson } from '../records/parse.ts';
import { type Arm, type Case, filesFor, type Plan, supports, type Tree } from '../records/plan.ts';
import { type ContextRun, ToolUse } from '../records/rows.ts';
import { namesIn } from '../records/template.ts';
import { codeIn } from '../replies/code.ts';
import { hunksOf } from '../sandbox/workspace/diff.ts';
import { count } from '../words.ts';
import type { GradedTrial, Passage, RowTexts, Sent } from './details.ts';
import { piecesOf } from './differences.ts';

const CASE_FILES_SHOWN = 3;
const CHANGED_FILES_SHOWN = 50;
const FILE_BYTES = 2 ** 20;
const WITHHELD = '(withheld from this copy of the run)';

const textOf = (blobs: Blobs, hash: string): string => blobs.withheld.has(hash) ? WITHHELD : blobs.text(hash);

export function fileText(blobs: Blobs, hash: string): string {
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
function diffFromChanges(changes: string, start: Tree, blobs: Blobs): string {
  if (blobs.withheld.has(changes)) return WITHHELD;
  const bytesOf = (hash?: string): Buffer => Buffer.from(hash ? fileText(blobs, hash) : '');
  return readChanges(blobs, changes).map(({ path, sha256, link }, at) => {
    const isShown = link === undefined && at < CHANGED_FILES_SHOWN;
    const hunks = isShown ? hunksOf(bytesOf(start[path]?.sha256), bytesOf(sha256)) : `(${link ?? 'not shown'})`;
    return `--- ${start[path] ? `a/${path}` : '/dev/null'}\n+++ ${
      sha256 ?? link ? `b/${path}` : '/dev/null'
    }\n${hunks}\n`;
  }).join('');
}

/** An outcome in words. Side by side, no row is right or wrong. */
export function verdictOf(
  { outcome, score, sideBySide }: { outcome: Outcome } & Pick<Grade, 'score' | 'sideBySide'>,
): string {
  if (sideBySide) return sideBySide.result === 'flipped' ? 'tied, as the two orders disagreed' : sideBySide.result;
  return outcome !== 'correct' && score ? `scored ${Number(score.toPrecision(3))}` : outcome;
}

export function textsOf({ grade, row, kase }: GradedTrial, arm: Arm, plan: Plan, blobs: Blobs): RowTexts {
  const results = grade.results
    ? Object.entries(grade.results)
    : grade.detail || grade.output
    ? [[undefined, grade] as const]
    : [];
  return {
    answer: row?.answer,
    evidence: row?.evidence?.join(', '),
    extracted: grade.extracted === row?.answer.trim() ? undefined : grade.extracted,
    results: results.map(([name, result]) => ({
      name,
      verdict: verdictOf(result),
      detail: result.detail,
      output: result.output && textOf(blobs, result.output),
    })),
    statements: partOf(grade, 'statements')?.map((checked, at) => ({
      ...checked,
      text: kase.key.expectations![at].text,
    })),
    stopped: row?.stopped,
    findings: grade.audit?.findings.map(({ kind, first }) => ({ label: kind, text: first })),
    rounds: row?.rounds?.map(({ answer, shown, feedback: { ok, diagnostics } }) => ({
      // Diagnostics count lines from the start of the code.
      answer: diagnostics.length ? codeIn(answer) : answer,
      ok,
      shown,
      diagnostics: diagnostics.map(({ severity, code, message }) => ({ label: `${severity} ${code}`, text: message })),
    })),
    context: row?.context?.map(({ id, exit, output }) => ({
      label: `${id}, exit ${exit}`,
      text: textOf(blobs, output),
    })),
    diff: row?.diff
      ? textOf(blobs, row.diff)
      : row?.changes && diffFromChanges(row.changes, filesFor(plan, arm, kase), blobs),
    transcript: row?.transcript ? transcriptOf(blobs, row.transcript) : undefined,
  };
}

/** What the messages do not show of a case: its key, an agent's files, and the variables that no prompt names. */
export function aboutOf({ vars, key, files }: Case, { trees, arms }: Plan, blobs: Blobs): Passage[] {
  const listed = Object.entries(files ? trees[files] : {}),
    isCited = arms.some(({ context }) => context.length) || undefined;
  const showsFiles = isCited || arms.every((arm) => isAgent(arm) || !arm.sources);
  const named = arms.flatMap(({ prompt, system = '' }) => namesIn(prompt + system));
  const texts = [
    ...Object.entries(vars).filter(([name]) => !named.includes(name)),
    ['Files', showsFiles && listed.length > CASE_FILES_SHOWN ? listed.map(([path]) => path).join(', ') : undefined],
    ['Key', key.answer],
    ['Also accepted', key.aliases?.join('\n')],
    ['Stale', key.stale?.join('\n')],
    ['Evidence', key.evidence?.map(({ file }) => file).join(', ')],
    ['Reference', typeof key.reference === 'string' ? key.reference : undefined],
  ];
  const shown = showsFiles && listed.length <= CASE_FILES_SHOWN ? listed : [];
  return [
    ...shown.map(([label, { sha256 }]) => ({ label, text: fileText(blobs, sha256), isCited })),
    ...texts.flatMap(([label, text]) => text ? { label: label!, text } : []),
  ];
}

/** The messages that opened a case in each arm. `contexts` holds what each arm's commands printed in its first repeat. */
export function sentIn(kase: Case, plan: Plan, blobs: Blobs, contexts: (ContextRun[] | undefined)[]): Sent[] {
  if (plan.imported || plan.wording !== WORDING) return [];
  const isWithheld = (arm: Arm, at: number): boolean =>
    blobs.withheld.size > 0 && !isAgent(arm) && arm.sources &&
    [
      ...Object.values(filesFor(plan, arm, kase)).map(({ sha256 }) => sha256),
      ...contexts[at]?.map(({ output }) => output) ?? [],
    ]
      .some((hash) => blobs.withheld.has(hash));
  const groups = new Map<string, { names: string[]; messages: Message[] }>();
  for (const at of [baselineOf(plan), ...comparedArms(plan)]) {
    const arm = plan.arms[at];
    if (arm.loop || !supports(arm, kase) || isWithheld(arm, at)) continue;
    const messages = openingMessages(plan, blobs, arm, kase, contexts[at]),
      text = messages.map(({ role, content }) => role + content).join('\0');
    if (!groups.has(text)) groups.set(text, { names: [], messages });
    groups.get(text)!.names.push(arm.name);
  }
  const all = [...groups.values()];
  return all.map(({ names, messages }, group) => {
    const other = (all[group ? 0 : 1] ?? all[0]).messages;
    // Conversations are lined up from their ends, since only one may start with a system message.
    const opposite = (at: number): string => {
      const theirs = other.at(at - messages.length);
      return theirs?.role === messages[at].role ? theirs.content : '';
    };
    return {
      arms: names.join(', '),
      messages: messages.map(({ role, content }, at) => ({ role, pieces: piecesOf(content, opposite(at)) })),
    };
  });
}
