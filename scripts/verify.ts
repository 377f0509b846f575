import { type Command, defineCommand, runIfMain } from './lib/cli/command.ts';
import { RunFolder } from './lib/records/folder.ts';
import { verifyRun } from './lib/verify.ts';
import { count, inert } from './lib/words.ts';

export const command: Command = defineCommand({
  name: 'verify',
  args: 'RUN...',
  flags: { exec: { help: 'Also run the grading programs that the folder names; only for a folder that you trust' } },
  notes: 'It needs only the run folder, writes nothing and makes no call. Hashes show consistency, not date.',
  example: 'armslength verify runs/sums-1a2b3c4d5e6f',
  async run(dirs, flags, terminal) {
    for (const dir of dirs) {
      const { plan, report, blobs, notRecomputed } = await verifyRun(new RunFolder(dir), flags);
      const lines = [
        `${dir} is verified: plan ${plan}, ${count(report.rows.observed, 'row')}, ${count(blobs, 'blob')}.`,
        ...notRecomputed.length
          ? notRecomputed.map((note) => `  ${note}.`)
          : ['  Its grades and report were recomputed, and match byte for byte.'],
        ...report.valid ? [] : ['  The files are intact, but the report says that the run is not valid.'],
      ];
      await terminal.print(inert(`${lines.join('\n')}\n`));
    }
  },
});

await runIfMain(import.meta, command);
