// Runs a grader's command in the sandbox, on a fresh workspace with a case's hidden checks laid over it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commandEnv, type Host } from '../../host/host.ts';
import type { Finished } from '../../host/process.ts';
import { only } from '../../records/command-words.ts';
import { answerSeconds, type Arm, type Case, treesOf } from '../../records/plan.ts';
import type { Spend } from '../../records/spend.ts';
import { namesIn } from '../../records/template.ts';
import { relayVariables } from '../../sandbox/names.ts';
import { Sandbox, type TrialSession } from '../../sandbox/sandbox.ts';
import { applyEdits, type Edit, editTime } from '../../sandbox/workspace/edits.ts';
import { readPlain } from '../../sandbox/workspace/files.ts';
import { afterHomeEdits, loadWork } from '../../sandbox/workspace/load-work.ts';
import { shellWord } from '../../words.ts';
import { exitGuard } from '../runners/exit-guard.ts';
import { launchersAmong } from '../runners/launchers.ts';
import type { Answer, Judgements } from '../types.ts';
import { failureOf, relayFor } from './check-relay.ts';
import { checkEdits, referenceEdits } from './key-edits.ts';
import { restorableAmong, restore, type Restoring, TEST_FILE } from './restore.ts';
import type { ChecksSettings } from './settings.ts';

const REPORT = 'report.xml', GUARD = '.guard';
const OUTPUT_BYTES = 128 * 2 ** 20;

export interface CheckRun extends Finished {
  seconds: number;
  /** What the command wrote to `{{report}}`. */
  report?: string;
  /** The part of the agent's work that could not be put back, if any. */
  lacking?: string;
  /** For a reference: the tests, the runner's configuration and the launchers that it edits. */
  partOfTask: string[];
  /** The edited files through which the checks are started. */
  launchers: string[];
  /** The checks' own model calls, and why the last one failed if it did. */
  spend?: Spend;
  modelFailure?: string;
}

export type Subject = 'untouched' | 'reference' | { work: Answer } & Restoring;

interface RunOptions {
  timeoutSeconds?: number;
  isUnguarded?: boolean;
  /** Applies only some of the subject's edits. */
  keepsEdit?(path: string): boolean;
}

/** Fills in `{{report}}`, and `{{checks}}` with the hidden test files. */
function withPlaces(command: string[], report: string, hidden: string[]): string[] {
  const named = hidden.filter((path) => TEST_FILE.test(path)), tests = named.length ? named : hidden;
  return command.flatMap((word) =>
    word === '{{checks}}'
      ? tests.map((path) => path.startsWith('-') ? `./${path}` : path)
      : word.replaceAll('{{report}}', report).replaceAll('{{checks}}', () => tests.map(shellWord).join(' '))
  );
}

/** Writes the guard against an early exit into the home, and gives the variables that load it. */
function installGuard({ home, inside }: TrialSession, changed: string[], hidden: string[]): Record<string, string> {
  const { files, homeFiles = {}, env } = exitGuard({
    dir: join(inside.home, GUARD),
    workspace: inside.workspace,
    changed,
    hidden,
  });
  const paths = [
    ...Object.entries(files).map(([name, text]) => [join(GUARD, name), text]),
    ...Object.entries(homeFiles),
  ];
  for (const [path, text] of paths) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  return env;
}

/** The guard's variables, with whatever the study itself passes in them. */
function afterOwn(own: Record<string, string>, env: Record<string, string>): Record<string, string> {
  const joined = (name: string, separator: string): string => [env[name], own[name]].filter(Boolean).join(separator);
  return { ...env, NODE_OPTIONS: joined('NODE_OPTIONS', ' '), PYTHONPATH: joined('PYTHONPATH', ':') };
}

export class CheckRunner {
  readonly #settings: ChecksSettings;
  readonly #host: Host;
  readonly #judgements?: Judgements;
  readonly #sandboxes = new Map<string, Promise<Sandbox>>();

  constructor(settings: ChecksSettings, host: Host, judgements?: Judgements) {
    this.#judgements = judgements;
    this.#settings = settings;
    this.#host = host;
  }

  /** Only the tools that the command names are there, so that nothing else of the arm can sway the result. */
  #toolsOf(arm: Arm): Arm['tools'] {
    const named = this.#settings.command.flatMap(namesIn);
    return only(arm.tools, (tool) => named.includes(`tools.${tool}`));
  }

  /** One arm for each way in which the arms' checks are run. */
  distinct(arms: Arm[]): Arm[] {
    return [
      ...new Map(arms.map((arm) => [JSON.stringify([treesOf(arm), arm.removes, this.#toolsOf(arm)]), arm])).values(),
    ];
  }

  #sandboxFor(arm: Arm): Promise<Sandbox> {
    const tools = this.#toolsOf(arm), key = JSON.stringify(tools), code = Object.keys(this.#host.design.pins.code);
    if (!this.#sandboxes.has(key)) {
      this.#sandboxes.set(
        key,
        Sandbox.open(this.#host, { commands: [this.#settings.command], tools, code, blind: false }),
      );
    }
    return this.#sandboxes.get(key)!;
  }

  async #editsOf(subject: Subject, kase: Case, place: string): Promise<{ edits: Edit[]; lacking?: string }> {
    if (typeof subject === 'object') return loadWork(this.#host, subject.work, place);
    return { edits: subject === 'reference' ? await referenceEdits(this.#host, kase) : [] };
  }

  async run(kase: Case, arm: Arm, subject: Subject, options: RunOptions = {}): Promise<CheckRun> {
    const { timeoutSeconds = answerSeconds(this.#host.design), isUnguarded, keepsEdit = () => true } = options;
    const host = this.#host, { key: _, ...task } = kase, checks = await checkEdits(host, kase);
    return (await this.#sandboxFor(arm)).enterTrial(arm, task, async (session) => {
      const { files, inside, scrub } = session;
      const { edits: all, lacking } = await this.#editsOf(subject, kase, inside.workspace);
      const edits = afterHomeEdits(session, all).filter(({ path }) => keepsEdit(path));
      const hidden = checks.filter(({ write }) => write).map(({ path }) => path);
      const changed = edits.map(({ path }) => path).filter((path) => !hidden.includes(path));
      const launchers = launchersAmong(changed, this.#settings.command);
      const partOfTask = await files.withFiles((root) => {
        applyEdits(root, edits, editTime(host.design.clock));
        const edited = subject === 'reference' ? [...restorableAmong(files, root, changed), ...launchers] : [];
        if (typeof subject === 'object') restore(files, root, changed, subject);
        applyEdits(root, checks, editTime(host.design.clock) + 1);
        return edited;
      });

      const relay = await relayFor(this.#settings, host, kase, this.#judgements);
      const env = {
        ...!isUnguarded && afterOwn(commandEnv(host.design), installGuard(session, changed, hidden)),
        ...relay && relayVariables(await session.listen(relay.server), relay.token),
      };
      const argv = session.argv(withPlaces(this.#settings.command, join(inside.home, REPORT), hidden), task);
      const stdin = JSON.stringify({ answer: typeof subject === 'object' ? subject.work.answer : '' });
      const started = performance.now();
      const finished = await session.run(argv, { env, stdin, timeoutSeconds, maxBytes: OUTPUT_BYTES })
        .finally(() => relay?.close());
      const report = readPlain(session.home, REPORT)?.toString();
      return {
        ...finished,
        stdout: scrub(finished.stdout),
        stderr: scrub(finished.stderr),
        report: report && scrub(report),
        seconds: (performance.now() - started) / 1000,
        lacking,
        partOfTask,
        launchers,
        spend: relay?.spend.calls ? relay.spend : undefined,
        modelFailure: relay && failureOf(relay),
      };
    });
  }

  async close(): Promise<void> {
    for (const opened of await Promise.allSettled(this.#sandboxes.values())) {
      if (opened.status === 'fulfilled') await opened.value.close();
    }
  }
}
