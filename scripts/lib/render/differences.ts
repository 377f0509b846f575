// Where two texts differ, and what differs between two arms.
import { diffWordsWithSpace } from 'diff';
import { baselineOf } from '../records/decision.ts';
import { type Arm, type Case, filesFor, type Plan, type Tree } from '../records/plan.ts';
import { hunksOf } from '../sandbox/workspace/diff.ts';
import type { Passage } from './details.ts';
import { toolLine } from './phrases.ts';

/** A stretch of a text, which another text lacks if it is `marked`. */
export interface Piece {
  text: string;
  marked?: true;
}

const MOST_EDITS = 200;
const FILES_SHOWN = 30;

/** Marks with only spaces or punctuation between them read better as one. */
function joined(pieces: Piece[]): Piece[] {
  const all: Piece[] = [];
  for (const [at, piece] of pieces.entries()) {
    const last = all.at(-1), isGap = /^[^\p{L}\p{N}]*$/u.test(piece.text) && pieces[at + 1]?.marked;
    if (last && (last.marked ? piece.marked || isGap : !piece.marked)) last.text += piece.text;
    else all.push(piece);
  }
  return all;
}

/** A text in pieces. Most of two prompts is usually the same, so only what lies between their common ends is compared. */
export function piecesOf(text: string, other = text): Piece[] {
  if (text === other) return [{ text }];
  const shared = Math.min(text.length, other.length),
    isInWord = (at: number): boolean => /[\p{L}\p{N}\p{Cs}]/u.test(text[at] ?? '');
  let start = 0, end = 0;
  while (start < shared && text[start] === other[start]) start++;
  while (start && isInWord(start - 1)) start--;
  while (start + end < shared && text.at(-1 - end) === other.at(-1 - end)) end++;
  while (end && isInWord(text.length - end)) end--;
  const [own, theirs] = [text, other].map((whole) => whole.slice(start, whole.length - end));
  const changes = own.length + theirs.length < 20_000 && diffWordsWithSpace(theirs, own, { maxEditLength: MOST_EDITS });
  const middle = (changes || [{ value: own, added: true, removed: false }]).filter(({ removed }) => !removed)
    .map(({ value, added }): Piece => ({ text: value, marked: added || undefined }));
  return [{ text: text.slice(0, start) }, ...joined(middle), { text: text.slice(text.length - end) }].filter((piece) =>
    piece.text
  );
}

const settingLines = (settings: object): string =>
  Object.entries(settings).filter(([, value]) => value !== undefined).sort()
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`).join('\n');

/** All that an arm is given apart from its files, by name. */
export function settingsOf(arm: Arm, { pins }: Plan): Map<string, string> {
  const {
    system,
    history = [],
    prompt,
    generator,
    tools,
    context,
    mcp,
    loop,
    removes,
    unsupported,
    prices,
    engineScript,
  } = arm;
  const texts = {
    System: system,
    'Earlier turns': history.map(({ role, content }) => `${role}: ${content}`).join('\n'),
    Prompt: prompt,
    Generator: settingLines({ ...generator, prices, engineScript, sources: arm.sources && undefined }),
    Tools: Object.entries(tools).map(([name, program]) => `${name}: ${toolLine(pins.programs[program])}`).join('\n'),
    Context: context.map(({ id, command }) => `${id}: ${command.join(' ')}`).join('\n'),
    'MCP servers': Object.entries(mcp).map(([name, { command, url }]) => `${name}: ${url ?? command!.join(' ')}`).join(
      '\n',
    ),
    Loop: loop && settingLines(loop),
    Removes: removes?.join('\n'),
    'Cannot do': unsupported.join('\n'),
  };
  return new Map(
    Object.entries(texts).flatMap(([name, text]) =>
      text ? [[name, text.replaceAll('{% raw %}', '').replaceAll('{% endraw %}', '')]] : []
    ),
  );
}

/** A unified diff, without the lines that only say where a hunk is if there is just one. */
function diffOfTexts(before = '', after = ''): string {
  const [old, fresh] = [before, after].map((text) => Buffer.from(text && text.replace(/\n?$/, '\n')));
  const diff = hunksOf(old, fresh);
  return diff.match(/^@@ /gm)?.length === 1 ? diff.slice(diff.indexOf('\n') + 1) : diff;
}

/** The files of a case in which an arm differs from the baseline, the outermost first. */
export function differingPaths(arm: Arm, plan: Plan, kase: Case): string[] {
  const [old, fresh] = [plan.arms[baselineOf(plan)], arm].map((one) => filesFor(plan, one, kase));
  return Object.keys({ ...fresh, ...old }).filter((path) => old[path]?.sha256 !== fresh[path]?.sha256)
    .sort((a, b) => a.split('/').length - b.split('/').length);
}

/** A diff for each thing in which an arm differs from the baseline. Files for single cases are those of the first. */
export function armDifferences(arm: Arm, plan: Plan, fileText: (hash: string) => string): Passage[] {
  const both = [plan.arms[baselineOf(plan)], arm], [before, after] = both.map((one) => settingsOf(one, plan));
  const [old, fresh] = both.map((one) => filesFor(plan, one, plan.cases[0]));
  const paths = differingPaths(arm, plan, plan.cases[0]);
  const where = both.some(({ filesByCase }) => filesByCase) ? `, in case ${plan.cases[0].id}` : '';
  const textIn = (tree: Tree, path: string): string | undefined => tree[path] && fileText(tree[path].sha256);
  return [
    ...[...new Set([...after.keys(), ...before.keys()])].filter((label) => before.get(label) !== after.get(label))
      .map((label) => ({ label, text: diffOfTexts(before.get(label), after.get(label)) })),
    ...paths.slice(0, FILES_SHOWN).map((path) => ({
      label: path + where,
      text: diffOfTexts(textIn(old, path), textIn(fresh, path)),
    })),
    ...paths.length > FILES_SHOWN
      ? [{ label: 'Other files that differ', text: paths.slice(FILES_SHOWN).join('\n') }]
      : [],
  ];
}
