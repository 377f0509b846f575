// Reads the checks of a `tests` grader. They pass if every test that passes on the reference ran and passed.
import { explain } from '../../host/process.ts';
import { clip, count, grouped, quoted, some } from '../../words.ts';
import { readTestReport, type TestResult } from '../runners/report.ts';
import type { Graded } from '../types.ts';
import type { Calibration, ChecksReader } from './calibration.ts';
import type { CheckRun } from './check-runner.ts';

const NO_REPORT = 'make the command print TAP or JUnit XML, or write JUnit XML to {{report}}';

const testsIn = ({ report, stdout }: CheckRun): TestResult[] | undefined => readTestReport(report ?? stdout);

const passedIn = (tests: TestResult[] = []): Set<string> =>
  new Set(tests.flatMap(({ name, status }) => status === 'passed' ? name : []));

function withReference(untouched: CheckRun | undefined, references: CheckRun[]): Partial<Calibration> {
  const reports = references.map(testsIn), silent = references[reports.indexOf(undefined)];
  if (silent) {
    return { fault: `on the reference the tests ${clip(explain(silent), 600)}; ${NO_REPORT}`, isSetupFault: true };
  }
  const passes = reports.map(passedIn), ever = [...new Set(passes.flatMap((names) => [...names]))];
  const isSteady = (name: string): boolean => passes.every((names) => names.has(name));
  const expected = ever.filter(isSteady), passedBefore = passedIn(untouched && testsIn(untouched));
  const failingBefore = expected.filter((name) => !passedBefore.has(name));
  if (!expected.length) {
    const first = reports[0]!.find(({ status }) => status === 'failed');
    const cause = first ? `, such as ${quoted(first.name)}: ${clip(first.output ?? '', 600)}` : '';
    return { fault: `no test passes on the reference${cause}`, isSetupFault: true };
  }
  if (!failingBefore.length) {
    return { fault: 'every test that passes on the reference also passes on the untouched workspace' };
  }
  return { expected, failingBefore, flaky: ever.filter((name) => !isSteady(name)) };
}

/** Nothing shows which tests can pass, so none may fail, and as many must pass as the untouched workspace ran. */
function withoutReference(untouched: CheckRun): Partial<Calibration> {
  const tests = testsIn(untouched), ran = tests?.filter(({ status }) => status !== 'skipped');
  if (!tests) return { fault: `the tests ${clip(explain(untouched), 600)}; ${NO_REPORT}`, isSetupFault: true };
  if (!ran!.length) {
    return { fault: "the runner finds no test; name the checks' files in the command", isSetupFault: true };
  }
  const expected = [...passedIn(tests)];
  if (expected.length === ran!.length) return { fault: 'every test passes on the untouched workspace' };
  return { expected, leastPassed: ran!.length };
}

function grade(run: CheckRun, calibration: Calibration): Graded & { mayBeFlaky?: boolean } {
  const { expected, failingBefore, leastPassed, referenceRuns } = calibration;
  const tests = testsIn(run) ?? [], passed = passedIn(tests), byName = new Map(tests.map((test) => [test.name, test]));
  const failing = tests.flatMap(({ name, status }) => status === 'failed' ? name : []);
  const lacking = [...new Set([...expected.filter((name) => !passed.has(name)), ...referenceRuns ? [] : failing])];
  const flaky = calibration.flaky.length ? calibration.flaky.slice(0, 20) : undefined;
  if (!lacking.length && passed.size >= leastPassed) return { outcome: 'correct', flaky };
  if (!lacking.length) {
    return { outcome: 'wrong', detail: `${count(passed.size, 'test')} passed, where ${leastPassed} must` };
  }

  const fateOf = (name: string): string => byName.get(name)?.status ?? 'not run';
  const named = some(lacking.map((name) => `${quoted(name)} (${fateOf(name)})`));
  // A file that fails to load is reported under a name of its own, and says why its tests did not run.
  const shown = tests.filter(({ name, status }) =>
    status === 'failed' && (lacking.includes(name) || lacking.some((one) => !byName.has(one)))
  );
  return {
    outcome: 'wrong',
    detail: `${grouped(lacking.length)} of ${
      count(Math.max(expected.length, leastPassed, lacking.length), 'test')
    } did not pass: ${named}`,
    printed: shown.slice(0, 50).map(({ name, output = '' }) => `FAILED ${name}\n${clip(output, 4000)}`).join('\n\n'),
    flaky,
    mayBeFlaky: failingBefore.some((name) => passed.has(name)),
  };
}

export const byTestReport: ChecksReader = {
  referenceRuns: 2,
  calibrate: (untouched, references) =>
    references.length
      ? withReference(untouched, references)
      : untouched
      ? withoutReference(untouched)
      : { leastPassed: 1 },
  grade,
};
