// Counts the diagnostics in a tool's JSON output, by the plan's rules.
import { withRegexTimeout } from '../graders/regex-timeout.ts';
import { LIMITS } from '../limits.ts';
import { tryJson } from '../records/parse.ts';
import type { DiagnosticRules } from '../records/settings.ts';

type Json = Record<string, unknown>;
const isObject = (value: unknown): value is Json => typeof value === 'object' && value !== null;

/** The output is one JSON value, or one to a line, with or without other lines around it. */
function valuesIn(output: string): unknown[] {
  const end = Math.max(output.lastIndexOf('\n]'), output.lastIndexOf('\n}')) + 2;
  const whole = tryJson(output) ?? tryJson(output.slice(output.search(/^[[{]\r?$/m), end));
  return whole === undefined ? output.split('\n').filter((line) => /^\s*[[{]/.test(line)).map(tryJson) : [whole];
}

function* diagnosticsIn(value: unknown, at: string | undefined, depth = 0): Generator<unknown> {
  if (!isObject(value) || depth > LIMITS.nesting) return;
  for (const [key, inner] of Object.entries(value)) {
    if (key === at && Array.isArray(inner)) yield* inner;
    else if (!at && isObject(inner) && (Array.isArray(value) || key === 'message') && isDiagnostic(inner)) yield inner;
    else yield* diagnosticsIn(inner, at, depth + 1);
  }
}

/** A summary that lists the real diagnostics may have a message of its own. */
const isDiagnostic = (item: Json): boolean =>
  typeof item.message === 'string' && !['diagnostics', 'errors', 'messages'].some((key) => Array.isArray(item[key]));

const textOf = (value: unknown): string => typeof value === 'string' ? value : JSON.stringify(value) ?? '';

export function classifier({ at, rules }: DiagnosticRules): (output: string) => string[] {
  const compiled = rules.map(({ name, match }) => ({
    name,
    tests: Object.entries(typeof match === 'string' ? { '': match } : match)
      .map(([field, pattern]) => ({ path: field ? field.split('.') : [], pattern: new RegExp(pattern) })),
  }));
  const classOf = (diagnostic: unknown): string =>
    compiled.find(({ tests }) =>
      tests.every(({ path, pattern }) =>
        pattern.test(textOf(path.reduce((item, key) => (item as Json)?.[key], diagnostic)))
      )
    )?.name ?? 'unclassified';
  return (output) => {
    const found = [...diagnosticsIn(valuesIn(output), at)];
    return withRegexTimeout(() => found.map(classOf)) ?? found.map(() => 'unclassified');
  };
}

/** An uncaught exception often exits with the same code as a report of findings. */
export const looksCrashed = (exit: number | null, output: string): boolean =>
  exit !== 0 && !valuesIn(output).some(isObject);
