import type { OverallComparison, Report } from '../records/report.ts';

const PASSES = {
  'not-worse': ({ decision }: OverallComparison): boolean => decision.verdict !== 'worse',
  'better': ({ decision }: OverallComparison): boolean => decision.verdict === 'better',
  'non-inferior': ({ decision, nonInferior }: OverallComparison): boolean =>
    decision.verdict === 'better' || nonInferior === true,
};
export type Gate = keyof typeof PASSES;
export const GATES = Object.keys(PASSES) as Gate[];

/** Why a report does not pass a gate. Every arm must pass. */
export function gateFailure(report: Report, gate: Gate): string | undefined {
  if (report.smoke) return 'a smoke run is not a result';
  if (report.exploratory) return 'an exploratory grading is not the registered result';
  const failed = report.comparisons.find((comparison) => !PASSES[gate](comparison));
  if (!failed) return undefined;
  const advice = gate === 'non-inferior' && report.design.margin === undefined
    ? ', and the study sets no `margin`'
    : '';
  return `the verdict on ${failed.arm} against ${failed.baseline} is ${failed.decision.verdict}${advice}`;
}
