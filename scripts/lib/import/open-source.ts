// Tells which tool wrote a file.
import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import { badInput } from '../errors.ts';
import { isFields } from '../input/entries.ts';
import { readText } from '../input/text.ts';
import { readInspectEval, readInspectJson } from './inspect.ts';
import { readPromptfoo } from './promptfoo.ts';
import { readTable } from './table.ts';
import { parseLoosely } from './texts.ts';
import type { ReadOptions, Source } from './types.ts';

const JSON_BYTES = 256 * 2 ** 20;

export async function openSource(path: string, options: ReadOptions): Promise<Source> {
  if (!existsSync(path)) throw badInput(`${path}: no such file; check the path`);
  const kind = extname(path).toLowerCase();
  if (kind === '.eval') return await readInspectEval(path, options);
  if (kind !== '.json') return readTable(path, options);

  const text = readText(path, JSON_BYTES, 'use an .eval log, or export the scores as CSV');
  if (text.trimStart().startsWith('[')) return readTable(path, options);
  const value = parseLoosely(text, path);
  if (isFields(value) && isFields(value.eval)) return readInspectJson(value, path, options);
  const listed = isFields(value) && isFields(value.results) && value.results.results;
  if (Array.isArray(listed)) return readPromptfoo(listed, path, options);
  throw badInput(
    `${path}: this is not promptfoo's results, an Inspect log or a list of rows; ` +
      'save it as CSV with the columns case, arm, repeat and correct',
  );
}
