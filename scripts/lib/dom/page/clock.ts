// Virtual time: timers fire only when the harness advances the clock.
import { window } from './natives.ts';

type Timer = { due: number; depth: number; every?: number; run: () => void };
const FRAME_MS = 16;

const timers = new Map<number, Timer>();
let elapsed = 0;
let lastId = 0;
let depth = 0;

function schedule(id: number, run: () => void, delay: number, every?: number): number {
  // As in browsers, deeply nested timers wait at least 4 ms, so a chain of them lets time pass.
  timers.set(id, { due: elapsed + Math.max(delay, depth > 5 ? 4 : 0), depth: depth + 1, every, run });
  return id;
}

/** Yields the callback of each timer that falls due in the next `ms` milliseconds. */
export function* advance(ms: number): Generator<() => void> {
  const end = elapsed + ms;
  for (;;) {
    let first: [number, Timer] | undefined;
    for (const entry of timers) if (entry[1].due <= end && (!first || entry[1].due < first[1].due)) first = entry;
    if (!first) break;
    const [id, timer] = first;
    timers.delete(id);
    elapsed = timer.due;
    depth = timer.depth;
    if (timer.every !== undefined) schedule(id, timer.run, timer.every, timer.every);
    yield timer.run;
    depth = 0;
  }
  elapsed = end;
}

export function pinClock(start: number): void {
  const evaluate = eval;
  const timer = (repeats: boolean) => (handler: unknown, delay?: number, ...values: unknown[]) => {
    const run = () => typeof handler === 'function' ? Reflect.apply(handler, window, values) : evaluate(`${handler}`);
    const ms = Math.max(Number(delay) | 0, 0);
    return schedule(++lastId, run, ms, repeats ? ms : undefined);
  };
  function clear(id: unknown): void {
    timers.delete(Number(id));
  }
  const now = () => start + elapsed;
  const PinnedDate = new Proxy(Date, {
    construct: (Real, values, target) => Reflect.construct(Real, values.length ? values : [now()], target),
    apply: (Real) => new Real(now()).toString(),
  });
  Date.now = now;
  Date.prototype.constructor = PinnedDate;
  performance.now = () => elapsed;
  Object.defineProperty(Event.prototype, 'timeStamp', { get: () => elapsed });
  Object.assign(window, {
    Date: PinnedDate,
    setTimeout: timer(false),
    setInterval: timer(true),
    requestAnimationFrame: (run: (time: number) => void) => schedule(++lastId, () => run(elapsed), FRAME_MS),
    requestIdleCallback: (run: (deadline: IdleDeadline) => void) =>
      schedule(++lastId, () => run({ didTimeout: false, timeRemaining: () => FRAME_MS }), 1),
    clearTimeout: clear,
    clearInterval: clear,
    cancelAnimationFrame: clear,
    cancelIdleCallback: clear,
  });
}
