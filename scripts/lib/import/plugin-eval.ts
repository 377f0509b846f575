// The aggregate-result.json of `claude plugin eval`.
import * as z from 'zod';
import { badInput } from '../errors.ts';
import { isFields } from '../input/entries.ts';
import { validate } from '../input/validate.ts';
import { meter } from '../records/spend.ts';
import { quoted, suggest } from '../words.ts';
import { soundsBare } from './arms.ts';
import { amount, excerpt } from './texts.ts';
import type { ImportedRow, Importer, ReadOptions, Source } from './types.ts';

const Run = z.object({
  score: z.number(),
  turns: amount,
  costUsd: amount,
  judgeCostUsd: amount,
  durationSeconds: amount,
  error: z.string().nullish(),
  skippedPaidGraders: z.boolean().nullish(),
  graders: z.array(
    z.object({
      name: z.string(),
      passed: z.boolean(),
      explanation: z.string().default(''),
      scored: z.boolean().default(true),
    }),
  ).default([]),
});
type Run = z.infer<typeof Run>;
const Results = z.object({
  partial: z.boolean().nullish(),
  cases: z.array(
    z.object({ name: z.string(), promptMarkdown: z.string().nullish(), arms: z.record(z.string(), z.array(Run)) }),
  ),
});

/** A run that met the case's own limit is graded. With any other error, it scores 0 there without being graded. */
const OWN_LIMIT = /maximum number of turns|timed out after/i;

function scoreOf({ score, graders, skippedPaidGraders }: Run, asked?: string): number | undefined {
  const counted = graders.filter(({ name, scored }) => asked ? name === asked : scored);
  if (counted.some(({ explanation }) => /^(grader threw|skipped):/.test(explanation))) return undefined;
  if (asked) return counted.length ? Number(counted[0].passed) : undefined;
  return skippedPaidGraders ? undefined : score;
}

function read(json: unknown, path: string, { score: asked }: ReadOptions): Source {
  const { cases, partial } = validate(Results, json, path);
  const gradersOf = ({ arms }: typeof cases[0]): string[] =>
    Object.values(arms).flat().flatMap(({ graders }) => graders.map(({ name }) => name));
  const chosen = cases.filter((kase) => !asked || gradersOf(kase).includes(asked));
  if (asked && !chosen.length) {
    throw badInput(
      `${path}: no grader is named ${quoted(asked)}; ${suggest(asked, [...new Set(cases.flatMap(gradersOf))])}`,
    );
  }
  const arms = [...new Set(cases.flatMap(({ arms }) => Object.keys(arms).filter((name) => arms[name].length)))];
  return {
    kind: 'claude plugin eval',
    arms: arms.map((name) => [name, '']),
    limits: partial ? ['A run of claude plugin eval ended before all of its cases did.'] : [],
    results: chosen.flatMap(({ name, promptMarkdown, arms: runs }) =>
      arms.flatMap((arm, at) =>
        (runs[arm] ?? []).map((run, repeat): ImportedRow => {
          const { error, turns, costUsd, judgeCostUsd = 0, durationSeconds: seconds } = run;
          // Its cost includes the judge's.
          const spend = meter({
            calls: turns,
            costUsd: costUsd && Math.max(0, costUsd - judgeCostUsd),
            ms: seconds && seconds * 1000,
          });
          return {
            place: `${path}: case ${quoted(name)}`,
            case: name,
            arm: at,
            repeat,
            isBare: soundsBare(arm),
            score: scoreOf(run, asked),
            about: { vars: { prompt: excerpt(promptMarkdown) }, key: {} },
            more: { error: error && !OWN_LIMIT.test(error) ? error : undefined, spend },
          };
        })
      )
    ),
  };
}

export const pluginEval: Importer = {
  name: 'the results of claude plugin eval',
  recognises: ({ json }) => Array.isArray(json?.cases) && isFields(json.suite),
  open: ({ path, json }, options) => read(json, path, options),
};
