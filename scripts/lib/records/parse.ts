import type * as z from 'zod';
import { tampered } from '../errors.ts';
import { isIntact } from './canonical.ts';

/** Options for a schema that is used only once, where compiling a parser would take longer than parsing. */
export const ONCE = { jitless: true };
export const RESTORE = 'restore it from a good copy';

export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const firstIssue = ({ issues: [issue] }: z.ZodError): string =>
  [issue.path.join('.'), issue.message].filter(Boolean).join(': ');

/** Checks a stored record against its schema. */
export function conform<T>(schema: z.ZodType<T>, value: unknown, place: string | (() => string)): T {
  // A place given as text is a whole file, which is read only once.
  const result = schema.safeParse(value, typeof place === 'string' ? ONCE : undefined);
  if (result.success) return result.data;
  const where = typeof place === 'string' ? place : place();
  throw tampered(`${where}: not a valid record (${firstIssue(result.error)}); ${RESTORE}`);
}

/** Why a text fails its checksum, as far as the text shows. */
export const damage = (text: string): string =>
  text.endsWith('\r')
    ? 'its line endings were converted to CRLF; convert them back, and keep the .gitattributes of the run folder'
    : `it was changed, moved or cut off after it was written; ${RESTORE}`;

/** Reads a whole JSON artifact. */
export function readStamped(text: string, place: string): unknown {
  if (!isIntact(text)) throw tampered(`${place}: its checksum does not match: ${damage(text)}`);
  return tryJson(text);
}
