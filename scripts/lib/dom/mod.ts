// Grades code by what it does to a page. See docs/dom.md.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { badInput } from '../errors.ts';
import { assetFolder } from './assets.ts';
import { difference, findFault, trouble } from './judge.ts';
import type { Engine, Language, Result } from './protocol.ts';
import type { DomTask, Feedback } from './task.ts';

export type DomOptions = { language: Language; engine: 'linkedom' | 'chromium'; clock?: string; script?: string };
export type Judgement = {
  outcome: 'correct' | 'wrong' | 'ungradable';
  parsed: boolean;
  effect: boolean;
  detail?: string;
};
export type Dom = {
  validate(answer: string): Promise<Feedback>;
  judge(task: DomTask, answer: string): Promise<Judgement>;
  check(task: DomTask): Promise<string[]>;
  close(): Promise<void>;
};

const DEFAULT_CLOCK = '2026-01-01T12:00:00Z';
const MAX_ANSWER = 50_000;

const rejected = (code: string, message: string): Feedback => ({
  ok: false,
  diagnostics: [{ severity: 'error', code, message }],
});

function once<A extends unknown[], T>(compute: (...values: A) => T): (...values: A) => T {
  const known = new Map<string, T>();
  return (...values) => {
    const key = createHash('sha256').update(JSON.stringify(values)).digest('base64');
    if (!known.has(key)) known.set(key, compute(...values));
    return known.get(key)!;
  };
}

const asset = async <T>(name: string): Promise<T> => import(pathToFileURL(join(await assetFolder(), name)).href);

async function startEngine({ language, engine, script }: DomOptions, clock: number): Promise<Engine> {
  const folder = await assetFolder();
  if (language === 'hyperscript') script ??= await readFile(join(folder, 'hyperscript.js'), 'utf8');
  const setup = { language, clock, script };
  if (engine === 'chromium') return (await import('./chromium.ts')).openChromium(setup, folder);
  return (await import('./sandbox.ts')).openSandbox(setup, folder);
}

/** Nothing starts until the first call that needs an engine. */
export function openDom(options: DomOptions): Promise<Dom> {
  const clock = Date.parse(options.clock ?? DEFAULT_CLOCK);
  if (Number.isNaN(clock)) {
    return Promise.reject(badInput(`clock "${options.clock}" is not a time like ${DEFAULT_CLOCK}`));
  }
  let started: Promise<Engine> | undefined;
  const engine = () => started ??= startEngine(options, clock);

  const validate = once(async (answer: string): Promise<Feedback> => {
    if (!answer.trim()) return rejected('empty', 'the answer is empty');
    if (answer.length > MAX_ANSWER) return rejected('too-long', `the answer is over ${MAX_ANSWER} characters`);
    if (options.language === 'javascript') {
      return (await asset<typeof import('./javascript.ts')>('javascript.mjs')).validateJavascript(answer);
    }
    const { feedback, broken, unsupported, exceeded, error } = await (await engine()).run({ validate: answer });
    if (unsupported) throw badInput(`the grader's script uses ${unsupported}; grade with \`engine: chromium\``);
    if (broken) throw badInput(`the grader's script did not load: ${broken}`);
    return feedback ?? rejected('too-complex', `the parser gave up: ${exceeded ?? error?.message}`);
  });

  async function play({ html, on = '#btn', scenarios }: DomTask, answer: string, seed = 1): Promise<Result[]> {
    const results: Result[] = [];
    for (const scenario of scenarios) {
      results.push(
        await (await engine()).run({ html: scenario.html ?? html, on, answer, seed, steps: scenario.steps }),
      );
      if (results.at(-1)!.exceeded) break;
    }
    return results;
  }

  /** Chance is seeded, so a reference that depends on it shows only under another seed. */
  async function instability(task: DomTask, expected: Result[]): Promise<string | undefined> {
    const found = findFault(task.scenarios, expected, await play(task, task.reference, 2));
    return found && `the reference is not deterministic: ${found.detail}`;
  }

  async function problemOf(task: DomTask, expected: Result[], idle: Result[]): Promise<string | undefined> {
    const found = trouble(task.scenarios, expected);
    if (found?.outcome === 'ungradable') return `the reference is ungradable: ${found.detail}`;
    if (found || !difference(task.scenarios, idle, expected)) {
      const { ok, diagnostics: [first] } = await validate(task.reference);
      if (!ok) return `the reference does not parse: ${first.message}`;
      return found ? `the reference fails: ${found.detail}` : 'the reference has no effect in any scenario';
    }
    if (expected.some(({ random }) => random)) return instability(task, expected);
  }

  /** What the reference does, what the steps do with no code at all, and why the task is unusable if it is. */
  const study = once(async (task: DomTask) => {
    const [expected, idle] = await Promise.all([play(task, task.reference), play(task, '')]);
    return { expected, idle, problem: await problemOf(task, expected, idle) };
  });

  const judge = once(async (task: DomTask, answer: string): Promise<Judgement> => {
    const { expected, idle, problem } = await study(task);
    if (expected[0].broken) return { outcome: 'ungradable', parsed: false, effect: false, detail: problem };
    if (problem) return { outcome: 'ungradable', parsed: (await validate(answer)).ok, effect: false, detail: problem };
    if (answer === task.reference) return { outcome: 'correct', parsed: true, effect: true };
    // Running hyperscript parses it, so its validator is asked only when the run leaves that in doubt.
    const runnable = options.language === 'hyperscript' && answer.length <= MAX_ANSWER || (await validate(answer)).ok;
    const actual = runnable ? await play(task, answer) : [];
    const effect = !!difference(task.scenarios, idle, actual);
    if (!effect || actual[0].error?.at === 0) {
      const { ok, diagnostics: [first] } = await validate(answer);
      if (!ok) return { outcome: 'wrong', parsed: false, effect: false, detail: `it does not parse: ${first.message}` };
    }
    return { outcome: 'correct', parsed: true, effect, ...findFault(task.scenarios, expected, actual) };
  });

  async function check(task: DomTask): Promise<string[]> {
    const { expected, problem } = await study(task);
    const found = problem ?? await instability(task, expected);
    return found ? [found] : [];
  }

  const close = async () => (await started?.catch(() => undefined))?.close();
  return Promise.resolve({ validate, judge, check, close });
}
