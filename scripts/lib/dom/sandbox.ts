// The linkedom engine: a few child processes, each of which runs jobs in QuickJS and can be killed.
import { spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import { type Engine, exceeded, type Job, type Result, type Setup } from './protocol.ts';
import { lines } from './quickjs/lines.ts';

const MAX_PROCESSES = Math.min(availableParallelism(), 4);
/** Another process is worth its start only for a backlog this long. */
const BACKLOG = 50;
/** Only for loops inside QuickJS's native code, which its interrupts do not reach. */
const BACKSTOP_SECONDS = 15;

type Waiting = { job: Job; resolve(result: Result): void; reject(error: unknown): void };
type Child = { ask(job: Job): Promise<Result>; stop(): void; alive: boolean };

async function startChild(setup: Setup, assets: string): Promise<Child> {
  const child = spawn(process.execPath, [join(assets, 'sandbox.mjs')], { env: { TZ: 'UTC' } });
  const replies = lines(child.stdout);
  let complaint = '';
  child.stderr.on('data', (text) => complaint = `${complaint}${text}`.slice(-2000));
  for (const emitter of [child, child.stdin]) emitter.on('error', (error: Error) => complaint += error.message);
  const self = { ask, stop, alive: true };
  process.once('exit', stop);

  function stop(): void {
    self.alive = false;
    process.off('exit', stop);
    child.kill('SIGKILL');
  }

  /** Undefined if it took too long. Seconds are counted as they tick, so that a suspended machine loses none. */
  async function exchange(message: unknown, seconds: number): Promise<string | undefined> {
    const timer = setInterval(() => --seconds || stop(), 1000);
    child.stdin.write(`${JSON.stringify(message)}\n`);
    const { value } = await replies.next().finally(() => clearInterval(timer));
    if (value !== undefined || seconds <= 0) return value;
    stop();
    throw new Error(`the DOM sandbox stopped: ${complaint || 'it was killed'}`);
  }

  async function ask(job: Job): Promise<Result> {
    const reply = await exchange(job, BACKSTOP_SECONDS);
    return reply ? JSON.parse(reply) : exceeded('time');
  }

  if (!await exchange(setup, 4 * BACKSTOP_SECONDS)) throw new Error('the DOM sandbox did not start in time');
  return self;
}

export function openSandbox(setup: Setup, assets: string): Engine {
  const queue: Waiting[] = [];
  const idle: Child[] = [];
  const workers = new Set<Promise<void>>();
  let busy = 0;

  async function drain(): Promise<void> {
    let child = idle.pop();
    for (let next; (next = queue.shift());) {
      try {
        if (!child?.alive) child = await startChild(setup, assets);
        next.resolve(await child.ask(next.job));
      } catch (error) {
        next.reject(error);
      }
    }
    if (child) idle.push(child);
    busy--;
  }

  return {
    run: (job) =>
      new Promise((resolve, reject) => {
        queue.push({ job, resolve, reject });
        if (busy && !idle.length && (busy >= MAX_PROCESSES || queue.length < BACKLOG * busy)) return;
        busy++;
        const worker = drain().finally(() => workers.delete(worker));
        workers.add(worker);
      }),
    async close() {
      while (workers.size) await Promise.all(workers);
      for (const child of idle.splice(0)) child.stop();
    },
  };
}
