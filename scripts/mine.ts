import { availableParallelism } from 'node:os';
import { type Command, defineCommand, runIfMain } from './lib/cli/command.ts';
import { readJobs } from './lib/cli/flags.ts';
import { tryTask } from './lib/cli/try-task.ts';
import { watched } from './lib/cli/watch.ts';
import { badInput, EXIT } from './lib/errors.ts';
import { PRESETS } from './lib/generators/agents/kinds.ts';
import { mine } from './lib/mine/mine.ts';
import { quoted } from './lib/words.ts';

function readCount(typed = '20'): number {
  if (/^[1-9]\d{0,3}$/.test(typed)) return Number(typed);
  throw badInput(`-n cannot be ${quoted(typed)}; give a whole number from 1 to 9999`);
}

export const command: Command = defineCommand({
  name: 'mine',
  args: 'REPO',
  flags: {
    test: { value: 'COMMAND', help: 'Runs the tests, and prints TAP or JUnit XML or writes it to {{report}}' },
    setup: { value: 'COMMAND', help: 'Installs what the tests need; it has the network' },
    count: { short: 'n', value: 'N', help: 'How many tasks to keep (default: 20)' },
    out: { short: 'o', value: 'STUDY', help: 'The folder to write the study to' },
    agent: {
      value: 'AGENT',
      choices: Object.keys(PRESETS),
      help: 'Who does the tasks (default: an outside agent, by `serve`)',
    },
    model: { value: 'MODEL', help: "The agent's model" },
    jobs: { short: 'j', value: 'N', help: 'How many commits to try at once (default: one for each core)' },
  },
  notes: 'It calls no model. The same command goes on after an interruption.',
  example: "armslength mine . --setup 'npm ci' --test 'node --test' --agent codex --model MODEL -o ../my-study",
  async run([repo], { test, setup, out, agent, model, ...flags }, terminal) {
    if (test === undefined) throw badInput("--test is missing; give the command that runs the repository's tests");
    if (!out) throw badInput('-o is missing; give a folder to write the study to');
    const [, venv] = /\b(?:venv|virtualenv) +([\w./-]+)/.exec(setup ?? '') ?? [];
    if (venv && /^(pytest|python[\d.]*)\b/.test(test)) {
      throw badInput(
        `--setup makes the environment ${venv}, which --test would not use; give ${quoted(`${venv}/bin/${test}`)}`,
      );
    }
    if (!agent !== !model) throw badInput('--agent and --model go together; give both, or neither');
    const generator = agent ? { type: 'agent', preset: agent, model } : { type: 'external' };
    const count = readCount(flags.count), jobs = readJobs(flags.jobs) ?? availableParallelism(), { say } = terminal;
    const { kept, isComplete } = await watched(terminal, ({ signal }) =>
      mine({
        ...{ repo, out, test, setup, count, jobs, generator, signal, say },
        tryTask: (study, kase) => tryTask(out, study, kase, say),
      }));
    const serving = `armslength plan ${out} -o RUN, and have an agent do the tasks with armslength serve RUN`;
    if (kept) say(`Next: ${agent ? `armslength study ${out}` : serving}`);
    return !kept ? EXIT.failed : isComplete ? EXIT.done : EXIT.incomplete;
  },
});

await runIfMain(import.meta, command);
