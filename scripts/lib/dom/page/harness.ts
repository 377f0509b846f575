// Runs inside the page on both engines. Each `yield` ends a task: the engine runs pending promise jobs, then resumes.
import type { Job, PageSetup, ScenarioJob } from '../protocol.ts';
import { advance, pinClock } from './clock.ts';
import { type Hyperscript, validateHyperscript } from './validate-hyperscript.ts';
import { freezeBuiltIns } from './freeze.ts';
import { dispatch, document, window } from './natives.ts';
import { describe, fail, result } from './result.ts';
import { snapshot } from './snapshot.ts';
import { dropLostFocus, locate, perform } from './steps.ts';
import { installStubs, reseed, takeNotes } from './stubs.ts';

/** The two things that each engine does in its own way. */
export type EngineAdapter = { runScript(source: string): void; styleOf(element: Element): string };

const SETTLE_MS = 20;
const SOON_MS = 10_000;
const LATE_MS = 3_600_000;
const LATE_TIMERS = 200;
const MAX_TIMERS = 20_000;

const { Event } = globalThis;
let hyperscript: Hyperscript | undefined;

function* task(action: () => void): Generator<void> {
  try {
    action();
    dropLostFocus();
  } catch (error) {
    fail(error);
  }
  yield;
  dropLostFocus();
}

/** Lets `ms` pass, and returns how many timers fired, or -1 if there were more than `limit`. */
function* letTimePass(ms: number, limit = MAX_TIMERS): Generator<void, number> {
  let fired = 0;
  for (const timer of advance(ms)) {
    if (++fired > limit) return -1;
    yield* task(timer);
  }
  return fired;
}

/** Prepares an empty page. Nothing here depends on an answer, so an engine may do it once and keep the state. */
export function* preparePage({ language, clock, script }: PageSetup, adapter: EngineAdapter): Generator<void> {
  pinClock(clock);
  installStubs();
  // Hyperscript catches its own exceptions, and reports them only here.
  if (language === 'hyperscript') {
    const value = (...parts: unknown[]) => fail(parts.map(describe).join(' '));
    Object.defineProperty(console, 'error', { value, writable: true });
  }
  if (script) yield* task(() => adapter.runScript(script));
  yield* letTimePass(0);
  if (language === 'hyperscript') {
    hyperscript = Reflect.get(window, '_hyperscript');
    if (!hyperscript?.parse || !hyperscript.processNode) fail('it does not define _hyperscript.parse and .processNode');
  }
  result.usedRandom = undefined;
  result.scriptError = result.error?.message;
  freezeBuiltIns();
}

function* load({ html, on, answer, seed }: ScenarioJob, adapter: EngineAdapter): Generator<void> {
  reseed(seed);
  document.body.innerHTML = html;
  if (/<script/i.test(html)) {
    for (const { textContent } of document.querySelectorAll('script:not([type]), script[type="text/javascript"]')) {
      yield* task(() => adapter.runScript(textContent));
    }
  }
  yield* task(() => {
    if (!hyperscript) return adapter.runScript(answer);
    const target = locate(on);
    if (answer) target.setAttribute('_', answer);
    hyperscript.processNode(document.body);
  });
  if (hyperscript) return;
  yield* task(() => dispatch(document, new Event('DOMContentLoaded', { bubbles: true })));
  yield* task(() => dispatch(window, new Event('load')));
}

function* runScenario(run: ScenarioJob, adapter: EngineAdapter): Generator<void> {
  let nodes = '';
  // With no step and no timer since the last snapshot, the tree is as it was.
  const record = (tasksRun = 1) => {
    if (tasksRun) nodes = JSON.stringify(snapshot(adapter.styleOf));
    result.snapshots.push(`{"nodes":${nodes},"notes":${JSON.stringify(takeNotes())}}`);
  };
  function* wait(ms: number): Generator<void, number> {
    const fired = yield* letTimePass(ms);
    if (fired < 0) fail(`more than ${MAX_TIMERS} timers fired in one step`);
    return fired;
  }

  yield* load(run, adapter);
  yield* wait(SETTLE_MS);
  record();
  for (const step of run.steps) {
    if ('wait' in step) record(yield* wait(step.wait));
    else {
      yield* task(() => perform(step));
      yield* wait(SETTLE_MS);
      record();
    }
  }
  record(yield* wait(SOON_MS));
  const late = yield* letTimePass(LATE_MS, LATE_TIMERS);
  if (late >= 0) record(late);
}

export function* runJob(job: Job, adapter: EngineAdapter): Generator<void> {
  if (result.scriptError || 'load' in job) return;
  try {
    if ('validate' in job) result.feedback = validateHyperscript(hyperscript!, job.validate);
    else yield* runScenario(job, adapter);
  } catch (error) {
    fail(error);
  }
}
