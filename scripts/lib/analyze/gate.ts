import type { Comparison, Report } from '../records/report.ts';

const PASSES = {
  'not-worse': ({ verdict }: Comparison): boolean => verdict !== 'worse',
  'better': ({ verdict }: Comparison): boolean => verdict === 'better',
  'non-inferior': ({ verdict, nonInferior }: Comparison): boolean => verdict === 'better' || nonInferior === true,
};
export type Gate = keyof typeof PASSES;
export const GATES = Object.keys(PASSES) as Gate[];

export const passesGate = (comparison: Comparison, gate: Gate): boolean => PASSES[gate](comparison);

/** Why a report does not pass a gate. Every arm must pass. */
export function gateFailure(report: Report, gate: Gate): string | undefined {
  if (report.smoke) return 'a smoke run is not a result';
  if (report.exploratory) return 'an exploratory grading is not the registered result';
  const failed = report.comparisons.find((comparison) => !passesGate(comparison, gate));
  if (!failed) return undefined;
  const advice = gate === 'non-inferior' && report.design.margin === undefined
    ? ', and the study sets no `margin`'
    : '';
  return `the verdict on ${failed.arm} against ${failed.baseline} is ${failed.verdict}${advice}`;
}
