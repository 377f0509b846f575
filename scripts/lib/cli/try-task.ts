// Tries one mined task with the planner and the grader that its study will use.
import { UserError } from '../errors.ts';
import { entryOf } from '../input/entries.ts';
import { validate } from '../input/validate.ts';
import type { MinedCase, TaskTrial } from '../mine/mine.ts';
import { StudySpec } from '../plan/schema.ts';
import { withScratchStudy } from './scratch-study.ts';

export async function tryTask(
  dir: string,
  fields: object,
  kase: MinedCase,
  say: (text: string) => void,
): Promise<TaskTrial> {
  const place = (): string => `commit ${kase.id}`;
  const spec = validate(StudySpec, { ...fields, generator: { type: 'external' }, cases: [kase] }, place);
  const study = { spec, dir, file: 'study.yaml', inlineCases: [entryOf(kase, kase, place())], place };
  try {
    const { problem, isSetupFault, ...found } = await withScratchStudy(
      study,
      say,
      ({ plan, graders: [grader] }) => grader.tryCase!(plan.cases[0]),
    );
    return problem ? { kept: false, reason: problem, isSetupFault } : { kept: true, ...found };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { kept: false, reason: error.message.replace(` for case "${kase.id}"`, ''), isSetupFault: true };
  }
}
