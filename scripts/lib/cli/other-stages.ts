// What running and serving need from planning and grading. Each part is loaded only by a study that needs it.
import type { RowGrader } from '../grade/row-grader.ts';
import type { RunFolder } from '../records/folder.ts';
import { type Frozen, supports, taskOf } from '../records/plan.ts';
import { hostOf, type Replan } from '../run/preflight.ts';
import type { OtherStages } from '../run/run.ts';
import type { EarlyStopping } from './early-stopping.ts';

const replan: Replan = async (path, options) => {
  const [{ makePlan }, { readStudy }] = [await import('../plan/make-plan.ts'), await import('../plan/study-file.ts')];
  return makePlan(readStudy(path), options);
};

/** Runs `setup` for every case and arm, so that one which fails costs no call. */
async function setUpAll(folder: RunFolder, { plan }: Frozen, say?: (text: string) => void): Promise<void> {
  const { withStartState } = await import('../sandbox/workspace/start-state.ts'), host = hostOf(folder, plan, say);
  for (const kase of plan.cases) {
    const arms = plan.arms.filter((arm) => supports(arm, kase));
    await Promise.all(arms.map((arm) => withStartState(host, arm, taskOf(kase), async () => {})));
  }
}

export function otherStages(folder: RunFolder, frozen: Frozen, say?: (text: string) => void): OtherStages {
  let opened: Promise<RowGrader> | undefined, stopping: EarlyStopping | undefined;
  const rowGrader = (): Promise<RowGrader> =>
    opened ??= import('../grade/row-grader.ts').then(({ RowGrader }) => RowGrader.open(folder, frozen, { say }));
  return {
    replan,
    async openStoppingRule() {
      if (frozen.plan.stopEarly) stopping = new (await import('./early-stopping.ts')).EarlyStopping(await rowGrader());
      return stopping;
    },
    async beforeCalls() {
      if (frozen.plan.repo?.setup) await setUpAll(folder, frozen, say);
      const grader = await rowGrader();
      await grader.preflight();
      return grader.judgements.spent;
    },
    async close() {
      await stopping?.shouldStop().catch(() => {});
      await opened?.then((grader) => grader.close(), () => {});
      opened = undefined;
    },
  };
}
