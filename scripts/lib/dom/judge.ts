// Turns the results of running a reference and an answer into a verdict.
import { compareViews } from './compare.ts';
import type { Result } from './protocol.ts';
import type { Scenarios, Step } from './task.ts';

export type Finding = { outcome: 'wrong' | 'ungradable'; detail: string };

const needsBrowser = (what: string): Finding => ({
  outcome: 'ungradable',
  detail: `${what}, which linkedom does not model; grade with \`engine: chromium\``,
});

function place(scenarios: Scenarios, scenario: number, view: number): string {
  const { steps } = scenarios[scenario];
  const describe = (step: Step) => Object.entries(step).map(([key, value]) => `${key} ${value}`).join(' ');
  const late = view === steps.length + 1 ? '10 s after the last step' : 'an hour after the last step';
  const moment = view === 0 ? 'on loading' : view > steps.length ? late : `step ${view} (${describe(steps[view - 1])})`;
  return `scenario ${scenario + 1}, ${moment}`;
}

/** Why these runs cannot stand as an account of working code, if they cannot. */
export function trouble(scenarios: Scenarios, results: Result[]): Finding | undefined {
  let doubt: Finding | undefined;
  for (const [index, { broken, unsupported, exceeded, error }] of results.entries()) {
    if (unsupported) doubt ??= needsBrowser(`scenario ${index + 1} uses ${unsupported}`);
    else if (broken) return { outcome: 'ungradable', detail: `the grader's script did not load: ${broken}` };
    else if (exceeded) return { outcome: 'wrong', detail: `scenario ${index + 1}: ${exceeded}` };
    else if (error) return { outcome: 'wrong', detail: `${place(scenarios, index, error.at)}: ${error.message}` };
  }
  return doubt;
}

/** The first sure difference, or else the first that only a browser could settle. */
export function difference(scenarios: Scenarios, expected: Result[], actual: Result[]): Finding | undefined {
  let doubt: Finding | undefined;
  for (const [index, { views, unsupported }] of actual.entries()) {
    if (unsupported || !expected[index] || expected[index].unsupported) continue;
    for (const [view, wanted] of expected[index].views.slice(0, views.length).entries()) {
      const found = compareViews(wanted, views[view]);
      if (!found) continue;
      const detail = `${place(scenarios, index, view)}: ${found.message}`;
      if (found.sure) return { outcome: 'wrong', detail };
      doubt ??= needsBrowser(`${detail}: this depends on CSS`);
    }
  }
  return doubt;
}

export function findFault(scenarios: Scenarios, expected: Result[], actual: Result[]): Finding | undefined {
  const findings = [trouble(scenarios, actual), difference(scenarios, expected, actual)];
  // A step that finds no target only follows from an earlier difference, which says more.
  if (findings[0]?.detail.endsWith('matches nothing')) findings.reverse();
  return findings.find((finding) => finding?.outcome === 'wrong') ?? findings.find(Boolean);
}
