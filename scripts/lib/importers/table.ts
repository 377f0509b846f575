// A list of `case, arm, repeat, correct`, in any form that readEntries takes.
import { parse } from 'node:path';
import * as z from 'zod';
import { badInput } from '../errors.ts';
import { meter } from '../records/spend.ts';
import { isFields, readEntries } from '../study/entries.ts';
import { fieldName } from '../study/template.ts';
import { Amount, Flag, Id, Whole } from '../study/typed.ts';
import { validate } from '../study/validate.ts';
import { quoted } from '../words.ts';
import { asText } from './texts.ts';
import type { ReadOptions, Result, Source } from './types.ts';

const BLANK = /^(|-|#?n\/?a|nan|null|none)$/i;
const WORDS = new Map([
  ...['pass', 'passed', 'correct'].map((word) => [word, 1] as const),
  ...['fail', 'failed', 'wrong', 'incorrect'].map((word) => [word, 0] as const),
]);

const Line = z.object({
  case: Id,
  arm: Id.optional(),
  repeat: Whole.optional(),
  stratum: z.string().trim().optional(),
  answer: z.unknown().optional(),
  error: z.unknown().optional(),
  model: z.string().optional(),
});

const AMOUNTS = { inputTokens: Whole, outputTokens: Whole, cachedTokens: Whole, calls: Whole, costUsd: Amount };
const Used = z.object({ ...AMOUNTS, seconds: Amount }).partial();
/** `inputTokens`, `input_tokens` and `Input tokens` are the same column. */
const letters = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');
const USED = new Map(Object.keys(Used.shape).map((name) => [letters(name), name]));

function spendOf(fields: Record<string, unknown>, place: string): Result['more'] {
  let typed: Record<string, unknown> | undefined;
  for (const group of isFields(fields.usage) ? [fields.usage, fields] : [fields]) {
    for (const key in group) {
      const name = key in Line.shape ? undefined : USED.get(letters(key));
      if (name && !BLANK.test(String(group[key]).trim())) (typed ??= {})[name] = group[key];
    }
  }
  if (!typed) return undefined;
  const { seconds, ...used } = validate(Used, typed, place);
  return { spend: meter({ ...used, ms: seconds === undefined ? undefined : seconds * 1000 }) };
}

function scoreOf(cell: string, place: string): number | 'error' | 'blank' {
  const text = cell.trim().toLowerCase();
  if (BLANK.test(text)) return 'blank';
  if (text === 'error') return text;
  const amount = Amount.safeParse(text.replace(/\s*%$/, '')).data;
  const score = amount === undefined
    ? WORDS.get(text) ?? Number(Flag.safeParse(text).data)
    : text.endsWith('%')
    ? amount / 100
    : amount;
  if (score <= 1) return score;
  throw badInput(`${place}: ${quoted(cell)} is not a score; write 1 or 0, true or false, or a share such as 0.5`);
}

/** An `error` column may also say that there was none. */
function errorOf(cell: unknown): string | undefined {
  const text = asText(cell).trim();
  return BLANK.test(text) || Flag.safeParse(text).data === false ? undefined : text;
}

function* results(path: string, { score: asked }: ReadOptions): Generator<Result> {
  const known = new Map<string, ReturnType<typeof scoreOf>>(), unnamed = parse(path).name;
  let column = asked && fieldName(asked), hasArms: boolean | undefined, hasRepeats: boolean | undefined;
  for (const { fields, place } of readEntries(path, ['case', 'arm', 'repeat', 'correct', column ?? 'score'])) {
    const line = validate(Line, fields, place);
    hasArms ??= line.arm !== undefined;
    hasRepeats ??= line.repeat !== undefined;
    const uneven = hasArms === (line.arm === undefined)
      ? 'arm'
      : hasRepeats === (line.repeat === undefined) && 'repeat';
    if (uneven) throw badInput(`${place}: some rows give their ${uneven} and others do not; fill it in on every row`);
    column ??= ['correct', 'score'].find((name) => name in fields);
    if (!asked && column === 'score' && 'correct' in fields) {
      throw badInput(`${place}: there is both "correct" and "score"; choose one with --score`);
    }

    const cell = column && Object.hasOwn(fields, column) ? asText(fields[column]) : '';
    if (!known.has(cell)) known.set(cell, scoreOf(cell, place));
    const score = known.get(cell), { model, answer } = line;
    const error = errorOf(line.error) ?? (score === 'error' ? 'the imported file says "error"' : undefined);
    const used = spendOf(fields, place);
    yield {
      place,
      case: line.case,
      arm: line.arm ?? unnamed,
      repeat: line.repeat ?? 1,
      stratum: line.stratum || undefined,
      score: typeof score === 'number' ? score : undefined,
      more: error || model || answer ? { ...used, error, model, answer: asText(answer) } : used,
    };
  }
  if (hasArms !== undefined && [...known.values()].every((score) => score === 'blank')) {
    throw badInput(`${path}: no row has ${quoted(column ?? 'correct')}; name the column of scores with --score`);
  }
}

export const readTable = (path: string, options: ReadOptions): Source => ({
  kind: 'a table',
  results: results(path, options),
});
