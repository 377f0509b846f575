// An agent's stream of JSON lines. Its commands can write there too, so nothing in it is taken on trust.
import type * as z from 'zod';
import { tryJson } from '../../records/parse.ts';

/** The events repeat every tool's output, so they can be long. */
export const EVENT_BYTES = 128 * 2 ** 20;

export const eventsIn = <T>(text: string, shape: z.ZodType<T>): T[] =>
  text.split('\n').flatMap((line) => shape.safeParse(tryJson(line)).data ?? []);

/** A tool's input or output as plain text, in which the audit can find a file's lines. */
export function textOf(value: unknown): string {
  if (value == null || typeof value === 'string') return value ?? '';
  if (!Array.isArray(value)) return JSON.stringify(value);
  return value.map((part) => textOf(part?.text ?? part)).join('\n');
}
