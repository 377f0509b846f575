import { type Command, defineCommand, runIfMain } from './lib/cli/command.ts';
import { exitFor, exploratory, gate } from './lib/cli/flags.ts';
import { RunFolder } from './lib/records/folder.ts';
import { parseReport } from './lib/records/report.ts';
import { renderText } from './lib/views/text.ts';

export const command: Command = defineCommand({
  name: 'render',
  args: 'RUN',
  flags: {
    format: { short: 'f', value: 'FORMAT', choices: ['text'], help: 'What to print (default: text)' },
    gate,
    exploratory,
  },
  example: 'armslength render runs/sums-1a2b3c4d5e6f --format html > report.html',
  async run([dir], flags, terminal) {
    const folder = new RunFolder(dir, flags.exploratory);
    const report = parseReport(folder.readText('report.json'), folder.path('report.json'));
    await terminal.print(renderText(report));
    if (flags.gate) return exitFor(report, flags.gate, terminal);
  },
});

await runIfMain(import.meta, command);
