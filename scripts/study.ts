import { saveReport, tallyGrades } from './lib/analyze/analyze.ts';
import type { TalliedGrades } from './lib/analyze/report.ts';
import { Tally } from './lib/analyze/tally.ts';
import { type Command, defineCommand, runIfMain } from './lib/cli/command.ts';
import { dryRun, exitFor, gate, out, readRunning, running, smoke } from './lib/cli/flags.ts';
import { tryNewerMethods } from './lib/cli/newer-methods.ts';
import { planStudy } from './lib/cli/plan-notes.ts';
import { previewPlanned } from './lib/cli/preview.ts';
import { openRun, previewReuse } from './lib/cli/reusing.ts';
import { runStage } from './lib/cli/run-stage.ts';
import { watched } from './lib/cli/watch.ts';
import { incomplete } from './lib/errors.ts';
import { gradeRun } from './lib/grade/grade.ts';
import { renderText } from './lib/render/text.ts';

export const command: Command = defineCommand({
  name: 'study',
  args: 'STUDY',
  flags: {
    out,
    ...running,
    gate,
    fresh: { help: 'Reuse no row of an earlier run' },
    reuse: { value: 'RUN', help: 'Also take single arms from this run, such as a baseline that has not changed' },
    smoke,
    'dry-run': dryRun,
  },
  notes: 'Run it again to go on where it stopped. After an edit, it asks only for the rows that the edit affects.',
  example: 'armslength study my-study -j 16 --gate not-worse',
  async run([study], flags, terminal) {
    const asked = readRunning(flags);
    const planned = await planStudy(study, { smoke: flags.smoke, say: terminal.say });
    const reusing = { ...flags, say: terminal.say };
    if (flags['dry-run']) {
      await previewReuse(planned, reusing);
      return terminal.print(previewPlanned(planned));
    }
    const [folder, frozen] = await openRun(planned, reusing);

    const shortfall = await watched(terminal, async (options) => {
      const lacking = await runStage(folder, frozen, { ...options, ...asked, gradesNext: true });
      if (lacking && options.signal.aborted) throw incomplete(lacking);
      return lacking;
    });
    // The grades are tallied as they are written or checked, which spares reading them again.
    const tally = new Tally(frozen.plan);
    let stored: TalliedGrades | undefined;
    const { hash, wasWritten } = await gradeRun(folder, frozen, {
      jobs: asked.jobs,
      say: terminal.say,
      readStored: async (grades, see) => (stored = await tallyGrades(grades, see)).hash,
      onRecord: (record) => tally.add(record, () => 'grades'),
    });
    const grades = wasWritten ? { frozen, tally, hash } : stored!;
    const { report } = saveReport(folder, grades);

    if (report.rows.missing < report.rows.expected) await terminal.print(renderText(report));
    const newer = !shortfall && await tryNewerMethods(folder, frozen, asked.jobs);
    if (newer) terminal.say(`\n${newer}`);
    terminal.say(shortfall ?? `\nSaved in ${folder.dir}`);
    return exitFor(report, flags.gate, terminal);
  },
});

await runIfMain(import.meta, command);
