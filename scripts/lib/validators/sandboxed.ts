// A feedback command may well execute what the agent wrote, and the agent reads its output. So it is sandboxed too.
import { readChanges } from '../records/changes.ts';
import { type Arm, filesFor, type Task } from '../records/plan.ts';
import type { Reply } from '../records/rows.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import type { Finished } from '../host/process.ts';
import type { Site } from '../host/host.ts';
import { rebuild } from '../sandbox/workspace.ts';

export interface Inspector {
  run(reply: Reply, task: Task, stdin: string): Promise<Finished>;
  close(): Promise<void>;
}

export async function openInspector(site: Site, arm: Arm, command: string[], code: string[] = []): Promise<Inspector> {
  const { design, blobs } = site;
  const sandbox = await Sandbox.open(site, { commands: [command], tools: arm.tools, code, blind: true });
  return {
    run: ({ changes }, task, stdin) =>
      sandbox.enter(async (cell) => {
        const layers = { base: filesFor(design, arm, task), changes: readChanges(blobs, changes) };
        rebuild(layers, blobs, cell.workspace, design.clock);
        const finished = await cell.run(cell.argv(command, task), { stdin });
        const scrub = (text: string): string => cell.scrub(text.replaceAll(`${cell.inside.workspace}/`, ''));
        return { ...finished, stdout: scrub(finished.stdout), stderr: scrub(finished.stderr) };
      }),
    close: sandbox.close,
  };
}
