import { badInput } from '../errors.ts';
import type { Arm } from '../records/plan.ts';
import { studyFilesIn } from '../sandbox/names.ts';
import { quoted } from '../words.ts';
import type { Cases } from './cases.ts';
import { pinCommand } from '../host/pin-command.ts';
import { namesInTrees } from './generators.ts';
import type { Pinner } from '../host/pinner.ts';
import type { Study } from './study-file.ts';

/** An agent can read the study's files that its commands name, and its own code may run under a feedback command. */
export function refuseExposure(study: Study, arms: Arm[], { cases }: Cases, pinner: Pinner): void {
  const { grader } = study.spec, { trees, pins } = pinner;
  const hidden = cases.flatMap((
    { key: { checks, reference } },
  ) => [checks, typeof reference === 'object' && reference.tree]);
  const filesIn = (hashes: (string | false | undefined)[]): string[] =>
    [...new Set(hashes)].flatMap((tree) => tree ? Object.values(trees[tree]).flatMap(({ from }) => from ?? []) : []);
  const given = new Set(filesIn([...arms, ...cases].map(({ files }) => files)));
  const keys = [...Object.keys(pins.sources), ...filesIn(hidden).filter((name) => !given.has(name))];
  const grading = grader.type === 'judge' ? grader.generator : grader;
  const graders = 'command' in grading && grading.command
    ? studyFilesIn(
      pinCommand(pinner, grading.command, study.place('grader'), namesInTrees(pinner, cases, ({ key }) => key.checks)),
    )
    : [];
  arms.forEach(({ generator, mcp, loop, name }, at) => {
    if (generator.type !== 'agent') {
      if (!loop || arms.find((start) => start.name === loop.from)!.generator.type !== 'agent') return;
      throw badInput(`${study.place('arms', at)}: a loop that starts from an agent needs an agent as its generator`);
    }
    const commands = [generator, ...Object.values(mcp)].flatMap(({ command }) => studyFilesIn(command));
    const own = new Set([...commands, ...generator.pins ?? []]);
    const feedback = loop?.feedback.type === 'command' ? studyFilesIn(loop.feedback.command) : [];
    const leak = [...keys, ...graders].find((file) => own.has(file)) ?? feedback.find((file) => keys.includes(file));
    if (!leak) return;
    throw badInput(
      `${study.place('arms', at)}: the agent of ${quoted(name)} could read ${leak}, which belongs to the study's key ` +
        "or its grader; take it out of the arm's commands and the generator's `pins`",
    );
  });
}
