// The fields of a mined study, and their text as study.yaml.
import { realpathSync } from 'node:fs';
import { basename, relative } from 'node:path';
import { Document, isScalar, visit, type YAMLMap } from 'yaml';
import { CASES_NAME } from './folder.ts';
import type { Repository } from './history.ts';
import type { Settings } from './log.ts';

const PROMPT = `Make the following change in this repository. It is described as a commit message would describe it.

{{task}}
`;

const COMMENTS: Record<string, string> = {
  setup: 'Has the network, runs before any agent, and is cached.',
  cases: 'Mend the task of each case in the stratum unstated-names: its tests need the names in unstatedNames.',
  arms: 'null removes a file. Edit the copies in guide/ to try another guide.',
  grader: "A row is correct when every test that passes on the commit's own fix passes.",
};

const WORD = /(?:[\w@%+=:,./-]|\{\{\w+\}\}|'[^']*'|"[^"$`\\]*")+/g;
const SHELL_START = /^(\w+=|(cd|export|source|exec|set|eval|time|\.)(\s|$))/;

/** A shell line as a list of words. Only a line that needs a shell gets one. */
export function commandWords(line: string): string[] {
  const isPlain = /^[ \t]*$/.test(line.replace(WORD, '')) && !SHELL_START.test(line.trim());
  if (!isPlain) return ['sh', '-c', line];
  return line.match(WORD)!.map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
}

/** Every field but `cases`. */
export function studyFields(
  { root }: Repository,
  { out, test, setup, generator }: Omit<Settings, 'folder'> & { out: string; generator: object },
  arms: object[],
): object {
  const project = basename(root).replace(/\.git$/, '').replace(/[^\p{L}\p{N}]+/gu, '-').replace(/^-|-$/g, '');
  return {
    name: `${project.slice(0, 60) || 'repository'}-guide`,
    question: 'Does the guide help an agent with tasks from the history of this repository?',
    repo: relative(realpathSync(out), root) || '.',
    ...(setup && { setup }),
    prompt: PROMPT,
    generator,
    arms,
    grader: { type: 'tests', command: commandWords(test) },
    timeoutSeconds: 1800,
  };
}

export function studyText(fields: object): string {
  const document = new Document({ ...fields, cases: CASES_NAME });
  document.commentBefore = ' Written by `armslength mine`, which leaves this file alone once you have edited it.';
  for (const { key } of (document.contents as YAMLMap).items) {
    if (isScalar(key) && COMMENTS[String(key.value)]) key.commentBefore = ` ${COMMENTS[String(key.value)]}`;
  }
  visit(document, {
    Pair(_, { key, value }) {
      if (isScalar(key) && (key.value === 'generator' || key.value === 'grader')) (value as YAMLMap).flow = true;
    },
  });
  return document.toString({ lineWidth: 0, singleQuote: true });
}
