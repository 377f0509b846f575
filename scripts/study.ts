import { buildReport } from './lib/analyze/report.ts';
import { Tally } from './lib/analyze/tally.ts';
import { type Command, defineCommand, runIfMain } from './lib/cli/command.ts';
import { dryRun, exitFor, gate, out, readRunning, running, smoke } from './lib/cli/flags.ts';
import { watched } from './lib/cli/watch.ts';
import { incomplete } from './lib/errors.ts';
import { reportText } from './lib/records/report.ts';
import { gradeRun } from './lib/grade/grade.ts';
import { planStudy, previewPlanned, savePlan } from './lib/plan/save-plan.ts';
import { runPlan } from './lib/run/run.ts';
import { renderText } from './lib/render/text.ts';

export const command: Command = defineCommand({
  name: 'study',
  args: 'STUDY',
  flags: { out, ...running, gate, smoke, 'dry-run': dryRun },
  notes: 'Run it again to go on where it stopped. A finished row is never asked for twice.',
  example: 'armslength study my-study -j 16 --gate not-worse',
  async run([study], flags, terminal) {
    const asked = readRunning(flags);
    const planned = await planStudy(study, { smoke: flags.smoke, say: terminal.say });
    if (flags['dry-run']) return terminal.print(previewPlanned(planned));
    const [folder, frozen] = await savePlan(planned, flags.out, terminal.say);

    const shortfall = await watched(terminal, async (options) => {
      const lacking = await runPlan(folder, frozen, { ...options, ...asked });
      if (lacking && options.signal.aborted) throw incomplete(lacking);
      return lacking;
    });
    // The grades are tallied as they are written, which spares reading them back.
    const tally = new Tally(frozen.plan);
    const { hash } = await gradeRun(folder, frozen, {
      jobs: asked.jobs,
      onRecord: (record) => tally.add(record, () => 'grades'),
    });
    const report = buildReport(tally, { plan: frozen.hash, input: hash });
    folder.saveReport(reportText(report));

    if (report.rows.missing < report.rows.expected) await terminal.print(renderText(report));
    terminal.say(shortfall ?? `\nSaved in ${folder.dir}`);
    return exitFor(report, flags.gate, terminal);
  },
});

await runIfMain(import.meta, command);
