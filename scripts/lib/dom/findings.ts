// Finds what is wrong with an answer's runs, by themselves and against the reference's.
import { compareSnapshots, type Finding } from './compare.ts';
import type { JobResult } from './protocol.ts';
import type { Scenarios, Step } from './task.ts';

const EXCEEDED = 'it did not finish within the limits of time and memory';

const describeStep = (step: Step): string => Object.entries(step).flat().join(' ');

function place(scenarios: Scenarios, scenario: number, snapshot: number): string {
  const stepNames = scenarios[scenario].steps.map((step, index) => `step ${index + 1} (${describeStep(step)})`);
  const moments = ['on loading', ...stepNames, '10 s after the last step', 'an hour after the last step'];
  return `scenario ${scenario + 1}, ${moments[snapshot] ?? moments.at(-1)}`;
}

const surest = (findings: (Finding | undefined)[]): Finding | undefined =>
  findings.find((finding) => finding?.sure) ?? findings.find(Boolean);

export function findUnsupported(results: JobResult[]): Finding | undefined {
  const index = results.findIndex(({ unsupported }) => unsupported);
  return index < 0 ? undefined : { sure: false, detail: `scenario ${index + 1} uses ${results[index].unsupported}` };
}

/** The first error or limit in any of the runs, or else the first unsupported feature. */
export function findFailure(scenarios: Scenarios, results: JobResult[]): Finding | undefined {
  for (const [index, { unsupported, exceeded, error }] of results.entries()) {
    if (unsupported) continue;
    if (exceeded) return { sure: true, detail: `scenario ${index + 1}: ${EXCEEDED}` };
    if (error) return { sure: true, detail: `${place(scenarios, index, error.at)}: ${error.message}` };
  }
  return findUnsupported(results);
}

/** The first sure difference, or else the first that only a browser could settle. */
export function findDifference(scenarios: Scenarios, expected: JobResult[], actual: JobResult[]): Finding | undefined {
  let unsure: Finding | undefined;
  for (const [index, { snapshots, unsupported }] of actual.entries()) {
    if (unsupported || !expected[index] || expected[index].unsupported) continue;
    for (const [at, wanted] of expected[index].snapshots.slice(0, snapshots.length).entries()) {
      const found = compareSnapshots(wanted, snapshots[at]);
      if (!found) continue;
      const detail = `${place(scenarios, index, at)}: ${found.detail}`;
      if (found.sure) return { sure: true, detail };
      unsure ??= { sure: false, detail: `${detail}: this depends on CSS` };
    }
  }
  return unsure;
}

export function findFault(scenarios: Scenarios, expected: JobResult[], actual: JobResult[]): Finding | undefined {
  const failure = findFailure(scenarios, actual);
  const difference = findDifference(scenarios, expected, actual);
  // A step that finds no target only follows from an earlier difference, which says more.
  return surest(failure?.detail.endsWith('matches nothing') ? [difference, failure] : [failure, difference]);
}
