// Grades a workspace task: the plan's command runs the case's hidden checks on the agent's files, in the sandbox.
import type { Host } from '../host/host.ts';
import { explain, type Finished } from '../host/process.ts';
import { type Change, readChanges } from '../records/changes.ts';
import { type Arm, type Case, filesFor } from '../records/plan.ts';
import { namesIn } from '../records/template.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import { rebuild } from '../sandbox/workspace.ts';
import type { Grader } from './types.ts';

/** A shell gives 126 and 127 for a program that it cannot run or find. */
const neverStarted = ({ fault, exit }: Finished): boolean => fault === 'unstarted' || exit === 126 || exit === 127;

export type Checks = Required<Omit<Grader, 'preflight'>>;

export function openChecks(command: string[], host: Host): Checks {
  const { design, blobs } = host, sandboxes = new Map<string, Promise<Sandbox>>(), named = command.flatMap(namesIn);

  /** Only the tools that the command names are there, so that nothing else of the arm can sway the verdict. */
  function sandboxFor(arm?: Arm): Promise<Sandbox> {
    const tools = Object.fromEntries(
      Object.entries(arm?.tools ?? {}).filter(([tool]) => named.includes(`tools.${tool}`)),
    );
    const key = JSON.stringify(tools), code = Object.keys(design.pins.code);
    if (!sandboxes.has(key)) sandboxes.set(key, Sandbox.open(host, { commands: [command], tools, code, blind: false }));
    return sandboxes.get(key)!;
  }

  async function run({ key, ...task }: Case, arm: Arm | undefined, changes: Change[], answer = ''): Promise<Finished> {
    const base = arm ? filesFor(design, arm, task) : task.files ? design.trees[task.files] : {};
    return (await sandboxFor(arm)).enter(async (session) => {
      rebuild({ base, changes, top: design.trees[key.checks!] }, blobs, session.workspace, design.clock);
      const finished = await session.run(session.argv(command, task), { stdin: JSON.stringify({ answer }) });
      return { ...finished, stdout: session.scrub(finished.stdout), stderr: session.scrub(finished.stderr) };
    });
  }

  return {
    async grade({ answer, changes }, kase, arm) {
      const finished = await run(kase, arm, readChanges(blobs, changes), answer);
      if (neverStarted(finished)) {
        return { outcome: 'ungradable', detail: `the checks could not start: they ${explain(finished)}` };
      }
      // What test runners print has timings in it, and a grade must come out the same each time.
      return finished.exit === 0
        ? { outcome: 'correct' }
        : { outcome: 'wrong', detail: `the checks ${finished.ending}` };
    },

    async check(kase, arm) {
      const { reference } = kase.key, untouched = await run(kase, arm, []);
      if (neverStarted(untouched)) return [`the checks could not start: they ${explain(untouched)}`];
      const problems = untouched.exit === 0
        ? ['the checks pass on the untouched workspace; make them test the task']
        : [];
      if (typeof reference !== 'object') {
        return [...problems, 'there is no `reference` to show that the checks can pass; add one'];
      }
      const files = Object.entries(design.trees[reference.tree]);
      const solved = await run(
        kase,
        arm,
        files.map(([path, { sha256, executable }]) => ({ path, sha256, executable })),
      );
      return solved.exit === 0 ? problems : [...problems, `the reference fails its checks, which ${explain(solved)}`];
    },

    async close() {
      for (const opened of await Promise.allSettled(sandboxes.values())) {
        if (opened.status === 'fulfilled') await opened.value.close();
      }
    },
  };
}
