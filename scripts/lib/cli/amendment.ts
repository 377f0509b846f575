// Reads what `grade --exploratory` is asked to do differently.
import { existsSync } from 'node:fs';
import * as z from 'zod';
import { badInput } from '../errors.ts';
import { keyProblem } from '../graders/keys.ts';
import { amend } from '../grade/row-grader.ts';
import { LIMITS } from '../limits.ts';
import type { RunFolder } from '../records/folder.ts';
import type { Amendment } from '../records/grades.ts';
import type { Plan } from '../records/plan.ts';
import { GraderSpec, Name } from '../records/settings.ts';
import { isFields, readEntries } from '../input/entries.ts';
import { pinGrader } from '../plan/generators.ts';
import { Pinner } from '../host/pinner.ts';
import { readText } from '../input/text.ts';
import { Id, listOf } from '../input/typed.ts';
import { validate } from '../input/validate.ts';
import { Yaml } from '../input/yaml.ts';
import { quoted, suggest } from '../words.ts';

export interface Regrading {
  name: string;
  /** A grader's type, its YAML or JSON, or a file that holds that. */
  grader?: string;
  /** Each `CASE=ANSWER`. */
  alias?: string[];
  /** A file of `case` and `alias`, or a map from case to aliases. */
  aliases?: string;
}

const AliasLine = z.object({ case: Id, alias: listOf(z.string().trim().min(1)) });

function readAliases({ alias = [], aliases }: Regrading, plan: Plan): Amendment['aliases'] {
  const asList = (value: unknown): unknown =>
    isFields(value) ? Object.entries(value).map(([id, alias]) => ({ case: id, alias })) : value;
  const lines = [
    ...alias.map((typed) => ({
      place: '--alias CASE=ANSWER',
      fields: { case: typed.split('=')[0], alias: /=(.*)/s.exec(typed)?.[1] },
    })),
    ...(aliases ? readEntries(aliases, ['case', 'alias'], asList) : []),
  ];
  const ids = new Set(plan.cases.map(({ id }) => id));
  return lines.flatMap(({ place, fields }) => {
    const line = validate(AliasLine, fields, place);
    if (!ids.has(line.case)) {
      throw badInput(`${place}: there is no case ${quoted(line.case)}; ${suggest(line.case, [...ids])}`);
    }
    return line.alias.map((text) => ({ case: line.case, alias: text }));
  });
}

export async function readAmendment(asked: Regrading, folder: RunFolder, plan: Plan): Promise<Amendment> {
  const amendment: Amendment = { name: validate(Name, asked.name, '--exploratory'), aliases: readAliases(asked, plan) };
  if (plan.imported) throw badInput('imported results have no key to grade against');
  if (asked.grader) {
    const isFile = /\.(ya?ml|json)$/.test(asked.grader) && existsSync(asked.grader);
    const given = new Yaml(isFile ? readText(asked.grader, LIMITS.studyBytes) : asked.grader, '--grader').value();
    const pinner = new Pinner(folder.studyDir() ?? '.');
    const spec = validate(GraderSpec, typeof given === 'string' ? { type: given } : given, '--grader');
    amendment.grader = await pinGrader(pinner, spec, '--grader');
    amendment.pins = pinner.pins;
    pinner.copyTo(folder.blobs);
  } else if (!amendment.aliases.length) {
    throw badInput('say what to grade differently, with --grader, --alias or --aliases');
  }

  const amended = amend(plan, amendment);
  for (const kase of amended.cases) {
    const problem = keyProblem(amended.grader, { ...kase, key: { ...kase.key, stale: undefined } });
    if (problem) throw badInput(`case ${quoted(kase.id)} ${problem}`);
  }
  return amendment;
}
