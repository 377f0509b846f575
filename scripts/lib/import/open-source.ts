// Finds the importer for a file.
import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import { badInput } from '../errors.ts';
import { isFields } from '../input/entries.ts';
import { readText } from '../input/text.ts';
import * as kinds from './kinds.ts';
import { parseLoosely } from './texts.ts';
import type { ImportedFile, Importer, ReadOptions, Source } from './types.ts';

const JSON_BYTES = 256 * 2 ** 20;

function readJsonObject(path: string): ImportedFile['json'] {
  const text = readText(path, JSON_BYTES, 'use an .eval log, or export the scores as CSV');
  if (text.trimStart().startsWith('[')) return undefined;
  const value = parseLoosely(text, path);
  return isFields(value) ? value : {};
}

export async function openSource(path: string, options: ReadOptions): Promise<Source> {
  if (!existsSync(path)) throw badInput(`${path}: no such file; check the path`);
  const extension = extname(path).toLowerCase(), importers: Importer[] = Object.values(kinds);
  const file = { path, extension, json: extension === '.json' ? readJsonObject(path) : undefined };
  const importer = importers.find(({ recognises }) => recognises(file));
  if (importer) return await importer.open(file, options);
  throw badInput(
    `${path}: this is not ${importers.map(({ name }) => name).join(' or ')}; ` +
      'save it as .csv with the columns case, arm, repeat and correct',
  );
}
