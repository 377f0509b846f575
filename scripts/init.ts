import { cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Command, defineCommand, runIfMain } from './lib/cli/command.ts';
import { badInput } from './lib/errors.ts';
import { studyJsonSchema } from './lib/plan/json-schema.ts';

const KINDS = ['prompt', 'tool', 'loop', 'agent'] as const;
const SCHEMA = 'study.schema.json';

export const command: Command = defineCommand({
  name: 'init',
  args: '[FOLDER]',
  flags: {
    kind: {
      short: 'k',
      value: 'KIND',
      choices: KINDS,
      help: "What the arms differ in (default: the folder's name, or prompt)",
    },
  },
  notes: 'FOLDER is the current one by default. No file is overwritten.',
  example: 'armslength init my-study --kind tool && armslength study my-study',
  // deno-lint-ignore require-await
  async run([dir = '.'], flags, { say }) {
    const kind = flags.kind ?? KINDS.find((name) => name === dir) ?? 'prompt';
    const template = fileURLToPath(new URL(`../templates/${kind}`, import.meta.url));
    if (!existsSync(template)) {
      throw badInput('init needs the templates of the installed package, so run it from there');
    }
    const taken = [...readdirSync(template), SCHEMA, 'study.json', 'study.yml'].find((name) =>
      existsSync(join(dir, name))
    );
    if (taken) throw badInput(`${join(dir, taken)} already exists; name a new folder`);
    cpSync(template, dir, { recursive: true });
    writeFileSync(join(dir, SCHEMA), studyJsonSchema());
    say(`Wrote ${join(dir, 'study.yaml')}, with a script standing in for the model. Next: armslength study ${dir}`);
  },
});

await runIfMain(import.meta, command);
