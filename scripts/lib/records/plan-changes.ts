import { canonical } from './canonical.ts';
import type { Plan } from './plan.ts';
import { programName } from '../host/programs.ts';

function differing(before: unknown, after: unknown, path: string, depth: number): string[] {
  if (canonical(before) === canonical(after)) return [];
  if (!depth || typeof before !== 'object' || typeof after !== 'object' || !before || !after) return [path];
  const [a, b] = [before, after] as Record<string, unknown>[];
  return Object.keys({ ...a, ...b }).flatMap((key) => differing(a[key], b[key], `${path}.${key}`, depth - 1));
}

/** The fields and files in which two plans of a study differ, apart from the budget, which may be raised. */
export function changesBetween(before: Plan, after: Plan): string[] {
  const { budget: _, order: _order, trees: _trees, pins, study, ...fields } = { ...before, ...after };
  const files = Object.keys(pins).flatMap((role) => {
    const [a, b] = [before, after].map((plan) => plan.pins[role as keyof Plan['pins']]);
    return Object.keys({ ...a, ...b }).filter((name) => name !== study && canonical(a[name]) !== canonical(b[name]));
  });
  const named = (Object.keys(fields) as (keyof Plan)[])
    .flatMap((field) => differing(before[field], after[field], field, field === 'cases' ? 0 : 3));
  return [...new Set(files.map(programName)), ...named];
}
