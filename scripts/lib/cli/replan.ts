import type { Replan } from '../run/preflight.ts';

/** The planner is loaded only when a study file has changed, which is seldom. */
export const replan: Replan = async (path, options) => {
  const [{ makePlan }, { readStudy }] = [await import('../plan/make-plan.ts'), await import('../plan/study-file.ts')];
  return makePlan(readStudy(path), options);
};
