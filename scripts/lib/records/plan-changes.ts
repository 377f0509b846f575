import { canonical } from './canonical.ts';
import { type Plan, programName } from './plan.ts';

function differing(before: unknown, after: unknown, path: string, depth: number): string[] {
  if (canonical(before) === canonical(after)) return [];
  if (!depth || typeof before !== 'object' || typeof after !== 'object' || !before || !after) return [path];
  const [a, b] = [before, after] as Record<string, unknown>[];
  return Object.keys({ ...a, ...b }).flatMap((key) => differing(a[key], b[key], `${path}.${key}`, depth - 1));
}

/** A study with one grader spells it as `grader`. */
const asInStudy = ({ graders, ...plan }: Plan) => ({
  ...plan,
  grader: graders.length > 1 || graders[0].name !== graders[0].settings.type ? graders : graders[0].settings,
});

/**
 * The fields and files in which two plans of a study differ. The budget is left out, since it may be raised, and so
 * are the methods and list prices, which a new release changes while the study stays the same.
 */
export function changesBetween(before: Plan, after: Plan): string[] {
  // The first release did not record whether a timeout was its own default.
  const known = before.loads ? after : { ...after, defaultTimeout: undefined };
  const [old, fresh] = [before, known].map(asInStudy);
  const {
    budget: _,
    methods: _methods,
    listPrices: _prices,
    order: _order,
    trees: _trees,
    loads: _loads,
    pins,
    study,
    ...fields
  } = {
    ...old,
    ...fresh,
  };
  const files = Object.keys(pins).flatMap((role) => {
    const [a, b] = [before, after].map((plan) => plan.pins[role as keyof Plan['pins']]);
    return Object.keys({ ...a, ...b }).filter((name) => name !== study && canonical(a[name]) !== canonical(b[name]));
  });
  const named = (Object.keys(fields) as (keyof typeof fields)[])
    .flatMap((field) => differing(old[field], fresh[field], field, field === 'cases' ? 0 : 3));
  return [...new Set(files.map(programName)), ...named];
}
