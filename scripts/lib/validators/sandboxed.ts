// A feedback command may well execute what the agent wrote, and the agent reads its output. So it is sandboxed too.
import type { Host } from '../host/host.ts';
import type { Finished } from '../host/process.ts';
import { readChanges } from '../records/changes.ts';
import { type Arm, filesFor, type Task } from '../records/plan.ts';
import type { Reply } from '../records/rows.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import { rebuild } from '../sandbox/workspace.ts';

export interface SandboxedCommand {
  run(reply: Reply, task: Task, stdin: string): Promise<Finished>;
  close(): Promise<void>;
}

export async function openSandboxed(
  host: Host,
  arm: Arm,
  command: string[],
  code: string[] = [],
): Promise<SandboxedCommand> {
  const { design, blobs } = host;
  const sandbox = await Sandbox.open(host, { commands: [command], tools: arm.tools, code, blind: true });
  return {
    run: ({ changes }, task, stdin) =>
      sandbox.enter(async (session) => {
        const layers = { base: filesFor(design, arm, task), changes: readChanges(blobs, changes) };
        rebuild(layers, blobs, session.workspace, design.clock);
        const finished = await session.run(session.argv(command, task), { stdin });
        const scrub = (text: string): string => session.scrub(text.replaceAll(`${session.inside.workspace}/`, ''));
        return { ...finished, stdout: scrub(finished.stdout), stderr: scrub(finished.stderr) };
      }),
    close: sandbox.close,
  };
}
