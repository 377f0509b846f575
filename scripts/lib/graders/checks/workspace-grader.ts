// Grades workspace tasks. It tries each case first, and keeps whatever was not the agent's doing out of its score.
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { badInput } from '../../errors.ts';
import type { Host } from '../../host/host.ts';
import { conform } from '../../records/parse.ts';
import { answerSeconds, type Arm, type Case, isWorkspaceTask, type Plan, supports } from '../../records/plan.ts';
import { addSpend, type Spend } from '../../records/spend.ts';
import { count, quoted, some } from '../../words.ts';
import { GUARD_COMPLAINT } from '../runners/exit-guard.ts';
import type { Answer, Calibrations, CaseTrial, Graded, Grader, GraderContext } from '../types.ts';
import { Calibration, type ChecksReader, neverEnded, outputOf, outsideFailure, startFailure } from './calibration.ts';
import { textsOfChecks, unreachedModel } from './check-relay.ts';
import { type CheckRun, CheckRunner } from './check-runner.ts';
import { hasReference } from './key-edits.ts';
import { isTest } from './restore.ts';
import type { ChecksSettings } from './settings.ts';

/** A row that fails only some tests may have met a flaky one, so the reference is then run up to this often. */
const THOROUGH_RUNS = 8;
/** An answer's checks may take this many times as long as the case's own did, and at least this many seconds. */
const SLOWER = 20, LEAST_SECONDS = 120;
const KEPT_CHARACTERS = 60_000;

const BLANK = {
  doubts: [],
  partOfTask: [],
  expected: [],
  failingBefore: [],
  flaky: [],
  leastPassed: 0,
  referenceRuns: 0,
};

const isStoppedByGuard = (run: CheckRun): boolean => `${outputOf(run)}${run.report}`.includes(GUARD_COMPLAINT);

const spendOf = (runs: CheckRun[]): Spend | undefined =>
  runs.some(({ spend }) => spend) ? runs.reduce((sum, { spend }) => addSpend(sum, spend), {}) : undefined;

/** The start and the end of a long output, which is where a runner says what failed. */
const shortened = (text: string): string =>
  text.length > KEPT_CHARACTERS
    ? `${text.slice(0, KEPT_CHARACTERS / 2)}\n…\n${text.slice(-KEPT_CHARACTERS / 2)}`.toWellFormed()
    : text;

type Attempt = { run: CheckRun; graded: Graded };

export class WorkspaceGrader implements Required<Grader> {
  readonly #command: string[];
  readonly #reader: ChecksReader;
  readonly #host: Host;
  readonly #runner: CheckRunner;
  readonly #saved?: Calibrations;
  /** By case, and then by whether it is the thorough one. */
  readonly #calibrations = new Map<string, Promise<Calibration>>();
  /** More at once than there are cores would slow each, and make tests that keep time fail. */
  readonly #inTurn = pLimit(availableParallelism());

  constructor(settings: ChecksSettings, reader: ChecksReader, context: GraderContext) {
    this.#command = settings.command;
    this.#reader = reader;
    this.#host = context.host();
    this.#runner = new CheckRunner(settings, this.#host, context.judgements);
    this.#saved = context.calibrations;
  }

  #run = (...given: Parameters<CheckRunner['run']>): Promise<CheckRun> =>
    this.#inTurn(() => this.#runner.run(...given));

  /** Without a reference, a file that the study's own checks mention may be what the task is about. */
  #mentionedIn(kase: Case): string[] {
    const texts = textsOfChecks([], this.#host, kase);
    return [...new Set(texts.flatMap((text) => text.match(/[\w./-]*\.(json|toml|cfg|ini|py|[cm]?[jt]s)\b/g) ?? []))]
      .map((path) => path.replace(/^(\.\.?\/)+/, ''));
  }

  #conclude(kase: Case, untouched: CheckRun, references: CheckRun[]): Calibration {
    const runs = [...references, untouched], ended = runs.filter((run) => !neverEnded(run));
    const unstarted = (references.length ? references : runs).map((run) => startFailure(run, this.#command)).find(
      Boolean,
    );
    if (unstarted) {
      const next = 'install the runner with `setup`, or list its folder in `sandbox.read`';
      return { ...BLANK, fault: `${unstarted}; ${next}`, isSetupFault: true };
    }
    const stuck = references.find(neverEnded);
    const unreached = unreachedModel(textsOfChecks(this.#command, this.#host, kase), outputOf(runs[0]));
    const fault = (runs[0].exit ? unreached : undefined) ?? references.map(outsideFailure).find(Boolean) ??
      (stuck && `on the reference, the checks ${stuck.ending}`);
    if (fault) return { ...BLANK, fault };
    const noProof = neverEnded(untouched) ? `the checks ${untouched.ending}` : outsideFailure(untouched);
    return {
      ...BLANK,
      doubts: [
        ...noProof ? [`on the untouched workspace ${noProof}, which does not show that they fail`] : [],
        ...references.length ? [] : ['there is no `reference` to show that the checks can pass; add one'],
      ],
      seconds: ended.length ? Math.ceil(Math.max(...ended.map(({ seconds }) => seconds))) : undefined,
      partOfTask: references[0]?.partOfTask ?? this.#mentionedIn(kase),
      referenceRuns: references.length,
      ...this.#reader.calibrate(noProof ? undefined : untouched, references),
    };
  }

  /** The reference takes turns in the arms' workspaces, so a test that depends on an arm's files is set aside too. */
  async #calibrate(kase: Case, least: number, isUnguarded?: boolean): Promise<Calibration> {
    const stored = this.#saved?.find(kase.id);
    const known = stored === undefined ? undefined : conform(Calibration, stored, 'judgements.jsonl');
    if (known && (known.referenceRuns >= least || !hasReference(kase))) return known;
    const arms = this.#runner.distinct(this.#host.design.arms.filter((arm) => supports(arm, kase)));
    const turns = Array.from(
      { length: hasReference(kase) ? Math.max(least, arms.length) : 0 },
      (_, at) => arms[at % arms.length],
    );
    const [untouched, ...references] = await Promise.all([
      this.#run(kase, arms[0], 'untouched'),
      ...turns.map((arm) => this.#run(kase, arm, 'reference', { isUnguarded })),
    ]);
    if (!isUnguarded && references.some(isStoppedByGuard)) return this.#calibrate(kase, least, true);
    const found = { ...this.#conclude(kase, untouched, references), isUnguarded };
    // A fault may be mended, so it is tried again next time. A second look never makes a sound case unsound.
    const calibration = found.fault && known ? { ...known, referenceRuns: least } : found;
    if (!calibration.fault) await this.#saved?.save(kase.id, calibration, spendOf([untouched, ...references]));
    return calibration;
  }

  #calibrationOf(kase: Case, least = this.#reader.referenceRuns): Promise<Calibration> {
    const key = JSON.stringify([kase.id, least]);
    if (!this.#calibrations.has(key)) this.#calibrations.set(key, this.#calibrate(kase, least));
    return this.#calibrations.get(key)!;
  }

  async preflight({ cases, arms }: Plan): Promise<void> {
    const tasks = cases.filter((kase) => isWorkspaceTask(kase) && arms.some((arm) => supports(arm, kase)));
    const untried = tasks.filter(({ id }) => !this.#saved?.find(id));
    if (untried.length) this.#host.say(`Trying the checks of ${count(untried.length, 'case')}, before any call.`);
    const found = await Promise.all(untried.map((kase) => this.#calibrationOf(kase)));
    const faults = found.flatMap(({ fault }, at) => fault ? `case ${quoted(untried[at].id)}: ${fault}` : []);
    if (faults.length) {
      const more = faults.length > 3 ? '\n`armslength check` lists the rest.' : '';
      throw badInput(
        `${count(faults.length, 'case')} cannot be graded, so no call was made.\n${
          faults.slice(0, 3).join('\n')
        }${more}`,
      );
    }
    const flaky = [...new Set(found.flatMap((calibration) => calibration.flaky))];
    if (flaky.length) this.#host.say(`Set aside as flaky: ${some(flaky.map(quoted))}.`);
  }

  async check(kase: Case): Promise<string[]> {
    const { fault, doubts } = await this.#calibrationOf(kase);
    return fault ? [fault] : doubts;
  }

  async tryCase(kase: Case): Promise<CaseTrial> {
    const { fault, doubts, isSetupFault = false, failingBefore, expected, flaky } = await this.#calibrationOf(kase);
    return { problem: fault ?? doubts[0], isSetupFault, failingBefore, passingAfter: expected.length, flaky };
  }

  async #judge(kase: Case, run: CheckRun, calibration: Calibration, limit: number): Promise<Graded> {
    const outside = outsideFailure(run) ?? (run.fault === 'unstarted' ? startFailure(run, this.#command) : undefined);
    if (outside) return { outcome: 'ungradable', detail: outside };
    if (neverEnded(run)) {
      // A limit that the study did not choose has to leave far more room before it counts.
      const isOwnFault = calibration.seconds! * (this.#host.design.defaultTimeout ? SLOWER : 2) <= limit;
      const doubt = isOwnFault ? '' : ', and the case itself is slow; raise timeoutSeconds';
      return { outcome: isOwnFault ? 'wrong' : 'ungradable', detail: `the checks ${run.ending}${doubt}` };
    }
    const { mayBeFlaky, ...graded } = this.#reader.grade(run, calibration);
    if (!mayBeFlaky || !hasReference(kase)) return graded;
    const { mayBeFlaky: _, ...regraded } = this.#reader.grade(run, await this.#calibrationOf(kase, THOROUGH_RUNS));
    return regraded;
  }

  async #attempt(work: Answer, kase: Case, arm: Arm, keepsEdit?: (path: string) => boolean): Promise<Attempt> {
    const calibration = await this.#calibrationOf(kase);
    const { seconds = Infinity, partOfTask, failingBefore, referenceRuns, isUnguarded } = calibration;
    const limit = Math.min(answerSeconds(this.#host.design), Math.max(LEAST_SECONDS, SLOWER * seconds));
    // A `command` check may ask the agent to write tests, but then its reference writes some too.
    const restoresTests = failingBefore.length > 0 || (referenceRuns > 0 && !partOfTask.some(isTest));
    const subject = { work, partOfTask, restoresTests };
    const run = await this.#run(kase, arm, subject, { timeoutSeconds: limit, isUnguarded, keepsEdit });
    const graded = await this.#judge(kase, run, calibration, limit);
    if (graded.outcome === 'correct') return { run, graded };
    const printed = shortened([graded.printed, outputOf(run)].filter(Boolean).join('\n\n')) || undefined;
    if (!run.lacking) return { run, graded: { ...graded, printed } };
    return { run, graded: { outcome: 'ungradable', detail: `${graded.detail}, but ${run.lacking}`, printed } };
  }

  /** An agent's edits to a Makefile or its like stand, unless they pass the checks with none of its other work. */
  async grade(work: Answer, kase: Case, arm = this.#host.design.arms[0]): Promise<Graded> {
    const { fault, partOfTask } = await this.#calibrationOf(kase);
    if (fault) return { outcome: 'ungradable', detail: fault };
    const whole = await this.#attempt(work, kase, arm);
    // Only a reference can show that the task is not about these files.
    const launchers = hasReference(kase) ? whole.run.launchers.filter((path) => !partOfTask.includes(path)) : [];
    if (whole.graded.outcome !== 'correct' || !launchers.length) return { ...whole.graded, spend: whole.run.spend };
    const alone = await this.#attempt(work, kase, arm, (path) => launchers.includes(path));
    if (alone.graded.outcome !== 'correct') return { ...whole.graded, spend: spendOf([whole.run, alone.run]) };
    const { graded, run } = await this.#attempt(work, kase, arm, (path) => !launchers.includes(path));
    const detail = graded.detail && `without its edit to ${some(launchers.map(quoted))}, ${graded.detail}`;
    return { ...graded, detail, spend: spendOf([whole.run, alone.run, run]) };
  }

  close = (): Promise<void> => this.#runner.close();
}
