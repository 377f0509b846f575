// Other tools' JSON, and its values as text.
import { badInput, messageOf } from '../errors.ts';
import { tryJson } from '../records/parse.ts';
import { clip } from '../words.ts';

export const asText = (value: unknown): string =>
  typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value);

/** Enough of a case's input for a report. It is copied, since a slice would keep the whole text in memory. */
export const excerpt = (value: unknown): string => structuredClone(clip(asText(value), 2000));

export const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** Python writes NaN and Infinity, which JSON lacks. They are read as null. */
export function parseLoosely(text: string, place: string): unknown {
  try {
    return tryJson(text) ??
      JSON.parse(text.replace(/("[^"\\]*(?:\\.[^"\\]*)*"?)|NaN|-?Infinity/g, (_, string) => string ?? 'null'));
  } catch (error) {
    throw badInput(`${place}: not valid JSON (${clip(messageOf(error), 120)}); export it again`);
  }
}
