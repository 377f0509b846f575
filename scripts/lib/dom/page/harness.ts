// Runs inside the page on both engines. Each `yield` ends a task: the engine runs pending promise jobs, then resumes.
import type { Job, Run, Setup } from '../protocol.ts';
import { advance, pinClock } from './clock.ts';
import { type Hyperscript, validateHyperscript } from './hyperscript.ts';
import { lockDown } from './lockdown.ts';
import { dispatch, document, window } from './natives.ts';
import { describe, fail, result } from './result.ts';
import { snapshot } from './snapshot.ts';
import { dropLostFocus, locate, perform } from './steps.ts';
import { reseed, surround, takeNotes } from './surroundings.ts';

/** The two things that each engine does in its own way. */
export type Host = { runScript(source: string): void; styleOf(element: Element): string };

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
function* pass(ms: number, limit = MAX_TIMERS): Generator<void, number> {
  let fired = 0;
  for (const timer of advance(ms)) {
    if (++fired > limit) return -1;
    yield* task(timer);
  }
  return fired;
}

/** Prepares an empty page. Nothing here depends on an answer, so an engine may do it once and keep the state. */
export function* boot({ language, clock, script }: Setup, host: Host): Generator<void> {
  pinClock(clock);
  surround();
  // Hyperscript catches its own exceptions, and reports them only here.
  if (language === 'hyperscript') console.error = (...parts) => fail(parts.map(describe).join(' '));
  if (script) yield* task(() => host.runScript(script));
  yield* pass(0);
  if (language === 'hyperscript') {
    hyperscript = Reflect.get(window, '_hyperscript');
    if (!hyperscript?.parse || !hyperscript.processNode) fail('it does not define _hyperscript.parse and .processNode');
  }
  result.random = undefined;
  result.broken = result.error?.message;
  lockDown();
}

function* load({ html, on, answer, seed }: Run, host: Host): Generator<void> {
  reseed(seed);
  document.body.innerHTML = html;
  if (/<script/i.test(html)) {
    for (const { textContent } of document.querySelectorAll('script:not([type]), script[type="text/javascript"]')) {
      yield* task(() => host.runScript(textContent));
    }
  }
  yield* task(() => {
    if (!hyperscript) return host.runScript(answer);
    const target = locate(on);
    if (answer) target.setAttribute('_', answer);
    hyperscript.processNode(document.body);
  });
  if (hyperscript) return;
  yield* task(() => dispatch(document, new Event('DOMContentLoaded', { bubbles: true })));
  yield* task(() => dispatch(window, new Event('load')));
}

function* play(run: Run, host: Host): Generator<void> {
  let lines = '';
  // With no step and no timer since the last look, the tree is as it was.
  const look = (changes = 1) => {
    if (changes) lines = JSON.stringify(snapshot(host.styleOf));
    result.views.push(`{"lines":${lines},"notes":${JSON.stringify(takeNotes())}}`);
  };
  function* wait(ms: number): Generator<void, number> {
    const fired = yield* pass(ms);
    if (fired < 0) fail(`more than ${MAX_TIMERS} timers fired in one step`);
    return fired;
  }

  yield* load(run, host);
  yield* wait(SETTLE_MS);
  look();
  for (const step of run.steps) {
    if ('wait' in step) look(yield* wait(step.wait));
    else {
      yield* task(() => perform(step));
      yield* wait(SETTLE_MS);
      look();
    }
  }
  look(yield* wait(SOON_MS));
  const late = yield* pass(LATE_MS, LATE_TIMERS);
  if (late >= 0) look(late);
}

export function* work(job: Job, host: Host): Generator<void> {
  if (result.broken) return;
  try {
    if ('validate' in job) result.feedback = validateHyperscript(hyperscript!, job.validate);
    else yield* play(job, host);
  } catch (error) {
    fail(error);
  }
}
