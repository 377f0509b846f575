import { confirmReport, tallyGrades } from './lib/analyze/analyze.ts';
import { type Command, defineCommand, runIfMain } from './lib/cli/command.ts';
import { exitFor, exploratory, gate } from './lib/cli/flags.ts';
import { RunFolder } from './lib/records/folder.ts';
import { checkedReport, FORMATS, render } from './lib/render/render.ts';

export const command: Command = defineCommand({
  name: 'render',
  args: 'RUN',
  flags: {
    format: { short: 'f', value: 'FORMAT', choices: FORMATS, help: 'What to print (default: text)' },
    gate,
    exploratory,
  },
  notes: "HTML and CSV hold the answers, and HTML the cases' keys too. The other formats are summaries.",
  example: 'armslength render runs/sums-1a2b3c4d5e6f --format html > report.html',
  async run([dir], flags, terminal) {
    const folder = new RunFolder(dir, flags.exploratory), report = checkedReport(folder);
    // A gate acts on the verdict, so the verdict is recomputed first wherever the grades are at hand.
    if ((flags.gate || flags.format === 'junit') && folder.has('grades.jsonl')) {
      confirmReport(folder, await tallyGrades(await folder.readGrades(folder.readPlan())));
    }
    await terminal.print(await render(flags.format ?? 'text', report, folder, flags.gate));
    if (flags.gate) return exitFor(report, flags.gate, terminal);
  },
});

await runIfMain(import.meta, command);
