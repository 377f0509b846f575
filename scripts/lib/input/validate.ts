import type * as z from 'zod';
import { badInput } from '../errors.ts';
import { ONCE } from '../records/parse.ts';
import { clip, quoted, suggest } from '../words.ts';
import type { Path } from './yaml.ts';

const KINDS: Record<string, string> = {
  string: 'text',
  array: 'a list, such as [a, b]',
  object: 'named fields',
  record: 'named fields',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
};

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') {
    const known = Object.keys((issue.inst as z.ZodObject).shape);
    return `unknown field ${quoted(issue.keys[0])}; ${suggest(issue.keys[0], known)}`;
  }
  if (issue.code === 'invalid_union' && issue.discriminator) {
    const typed = (issue.input as Record<string, unknown>)[issue.discriminator];
    const kinds = (issue.inst as z.ZodDiscriminatedUnion<z.ZodObject[]>).options
      .flatMap(({ shape }) => [...shape.type._zod.values]);
    return typed === undefined
      ? `this is required; choose from ${kinds.join(', ')}`
      : `unknown type ${quoted(String(typed))}; ${suggest(String(typed), kinds)}`;
  }
  if (issue.input === undefined) return 'this is required; add it';
  if (issue.code === 'invalid_value') {
    return `unknown value ${quoted(String(issue.input))}; ${suggest(String(issue.input), issue.values.map(String))}`;
  }
  if (issue.code === 'too_small' && issue.minimum === 1 && issue.origin !== 'number') {
    return 'this is empty; fill it in';
  }
  if (issue.code !== 'invalid_type') return undefined;
  return `expected ${KINDS[issue.expected] ?? issue.expected} but found ${clip(JSON.stringify(issue.input), 60)}`;
}

/** A mistyped name explains the missing one, and a union's fault is that of the form it came closest to. */
function plainest(issues: z.core.$ZodIssue[]): z.core.$ZodIssue {
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  if (issue.code !== 'invalid_union' || !issue.errors.length) return issue;
  const inner = issue.errors.map(plainest);
  const closest = inner.find(({ code, path }) => code !== 'invalid_type' || path.length) ?? inner[0];
  return { ...closest, path: [...issue.path, ...closest.path] };
}

/** Checks what a user wrote. The error gives the file, line and field of its plainest fault. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, place: string | ((path: Path) => string)): T {
  const quick = schema.safeParse(value, typeof place === 'string' ? undefined : ONCE);
  if (quick.success) return quick.data;
  const issue = plainest(schema.safeParse(value, { error: wording }).error!.issues);
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, issue.keys[0]] : issue.path;
  const where = typeof place === 'string' ? place : place(path);
  throw badInput([where, issue.path.join('.'), issue.message].filter(Boolean).join(': '));
}
