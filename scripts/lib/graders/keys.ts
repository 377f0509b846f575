// What each grader needs of a case, checked before any call.
import type { Case } from '../records/plan.ts';
import type { GraderOf, GraderSpec } from '../records/settings.ts';
import { lookUp } from '../records/template.ts';
import { quoted } from '../words.ts';
import { acceptedBy, matchesAny } from './exact.ts';
import { numbersIn } from './number.ts';

const NO_ANSWER = 'has an empty key; give it an `answer`';

function numberProblem(text: string, { decimal }: GraderOf<'number'>): string | undefined {
  if (numbersIn(text, decimal).length !== 1) return `has the answer ${quoted(text)}, which is not one number; fix it`;
  if (decimal || !/^\D*[1-9]\d{0,2},\d{3}\D*$/.test(text)) return undefined;
  return `has the answer ${quoted(text)}, whose comma could mark thousands or decimals; set the grader's \`decimal\``;
}

function patternProblem(source: string, flags?: string): string | undefined {
  try {
    return new RegExp(source, flags).test('')
      ? `has the pattern ${quoted(source)}, which matches anything; tighten it`
      : undefined;
  } catch {
    return `has the pattern ${quoted(source)}, which is not a valid regular expression; fix it`;
  }
}

/** Says what is wrong, in words that follow the case's name. */
export function keyProblem(grader: GraderSpec, task: Case): string | undefined {
  const { key } = task, accepted = acceptedBy(key);
  if (key.stale?.some((old) => matchesAny(old, accepted))) return 'lists its answer as stale too; remove one';
  if (key.checks && grader.type !== 'command') {
    return 'has `checks`, which only a command grader runs; change the grader';
  }
  const first = (problem: (text: string) => string | undefined): string | undefined =>
    key.answer === undefined ? NO_ANSWER : accepted.map(problem).find(Boolean);
  switch (grader.type) {
    case 'exact':
      return first((text) => /^["'`\s]{2,}$/.test(text) ? NO_ANSWER : undefined);
    case 'number':
      return first((text) => numberProblem(text, grader));
    case 'regex':
      if (!grader.pattern) return first((text) => patternProblem(text, grader.flags));
      // A pattern that captures nothing may be the whole test.
      return new RegExp(`${grader.pattern}|`).exec('')!.length > 1 ? first(() => undefined) : undefined;
    case 'dom': {
      const lacking = Object.entries({
        html: lookUp('html', { task }),
        reference: key.reference,
        scenarios: key.scenarios,
      })
        .find(([name, value]) => !value || (name === 'reference' && typeof value !== 'string'));
      return lacking && `has no \`${lacking[0]}\`, which the DOM grader needs; add it`;
    }
  }
}
