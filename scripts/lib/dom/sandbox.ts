// The linkedom engine: a few child processes, each of which runs jobs in QuickJS and can be killed.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import { type Engine, EXCEEDED, type Job, type Result, type Setup } from './protocol.ts';
import { lines } from './quickjs/lines.ts';

const MAX_PROCESSES = Math.min(availableParallelism(), 4);
/** Another process is worth its start only for a backlog this long. */
const BACKLOG = 50;
/** Only for loops inside QuickJS's native code, which its interrupts do not reach. */
const BACKSTOP_SECONDS = 6;
/** Room enough that QuickJS's own limit on recursion, which is exact, is met before the host's, which is not. */
const HOST_STACK = '--stack-size=7000';

type Waiting = { job: Job; resolve(result: Result): void; reject(error: unknown): void };
type Child = { ask(job: Job): Promise<Result>; stop(): void; alive: boolean };

/** Unlike wall time, this does not grow on a busy machine. Only Linux tells it; elsewhere three seconds count as one. */
function processorSeconds(pid: number): number | undefined {
  try {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ').slice(11);
    return (Number(user) + Number(system)) / 100;
  } catch {
    return undefined;
  }
}

async function startChild(setup: Setup, assets: string): Promise<Child> {
  const child = spawn(process.execPath, [HOST_STACK, join(assets, 'sandbox.mjs')], { env: { TZ: 'UTC' } });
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

  /** Undefined if it took too long. */
  async function exchange(message: unknown): Promise<string | undefined> {
    let [ticks, first, late] = [0, NaN, false];
    const timer = setInterval(() => {
      const used = processorSeconds(child.pid!) ?? ++ticks / 3;
      if (Number.isNaN(first)) first = used;
      if ((late ||= used - first > BACKSTOP_SECONDS)) stop();
    }, 1000);
    child.stdin.write(`${JSON.stringify(message)}\n`);
    const { value } = await replies.next().finally(() => clearInterval(timer));
    if (value !== undefined || late) return value;
    stop();
    throw new Error(`the DOM sandbox stopped: ${complaint || 'it was killed'}`);
  }

  async function ask(job: Job): Promise<Result> {
    const reply = await exchange(job);
    return reply ? JSON.parse(reply) : EXCEEDED;
  }

  if (!await exchange(setup)) throw new Error('the DOM sandbox did not start in time');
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
