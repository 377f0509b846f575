// The linkedom engine: a few child processes, each of which runs jobs in QuickJS and can be killed.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import {
  type Engine,
  type Job,
  type JobResult,
  OVER_MODEL_LIMITS,
  type PageSetup,
  unsupportedResult,
} from './protocol.ts';
import { lines } from './quickjs/lines.ts';

const MAX_PROCESSES = Math.min(availableParallelism(), 4);
/** Another process is worth its start only for a queue this long. */
const JOBS_PER_PROCESS = 50;
/** Only for loops inside QuickJS's native code, which its interrupts do not reach. */
const MAX_CPU_SECONDS = 10;
/** Room enough that QuickJS's own limit on recursion, which is exact, is met before the host's, which is not. */
const HOST_STACK = '--stack-size=7000';

type Waiting = { job: Job; resolve(result: JobResult): void; reject(error: unknown): void };
type Child = { ask(job: Job): Promise<JobResult>; stop(): void; alive: boolean };

/** Unlike wall time, this does not grow on a busy machine. Only Linux tells it; elsewhere three seconds count as one. */
function processorSeconds(pid: number): number | undefined {
  try {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ').slice(11);
    return (Number(user) + Number(system)) / 100;
  } catch {
    return undefined;
  }
}

/** Undefined if the user's script takes too long to load. */
async function startChild(setup: PageSetup, assets: string): Promise<Child | undefined> {
  const child = spawn(process.execPath, [HOST_STACK, join(assets, 'sandbox.mjs')], { env: { TZ: 'UTC' } });
  const replies = lines(child.stdout);
  let stderr = '';
  child.stderr.on('data', (text) => stderr = `${stderr}${text}`.slice(-2000));
  for (const emitter of [child, child.stdin]) emitter.on('error', (error: Error) => stderr += error.message);
  const self = { ask, stop, alive: true };
  process.once('exit', stop);

  function stop(): void {
    self.alive = false;
    process.off('exit', stop);
    child.kill('SIGKILL');
  }

  /** Undefined if it took too long. */
  async function exchange(message: unknown): Promise<string | undefined> {
    let ticks = 0;
    let first: number | undefined;
    let late = false;
    const timer = setInterval(() => {
      const used = processorSeconds(child.pid!) ?? ++ticks / 3;
      first ??= used;
      if (used - first <= MAX_CPU_SECONDS) return;
      late = true;
      stop();
    }, 1000);
    child.stdin.write(`${JSON.stringify(message)}\n`);
    const { value } = await replies.next().finally(() => clearInterval(timer));
    if (value !== undefined || late) return value;
    stop();
    throw new Error(`the DOM sandbox stopped: ${stderr || 'it was killed'}`);
  }

  async function ask(job: Job): Promise<JobResult> {
    const reply = await exchange(job);
    return reply ? JSON.parse(reply) : unsupportedResult(OVER_MODEL_LIMITS);
  }

  return await exchange(setup) ? self : undefined;
}

export function openSandbox(setup: PageSetup, assets: string): Engine {
  const queue: Waiting[] = [];
  const idle: Child[] = [];
  const workers = new Set<Promise<void>>();
  let busy = 0;

  async function drain(): Promise<void> {
    let child = idle.pop();
    while (queue.length) {
      const next = queue.shift()!;
      try {
        if (!child?.alive) child = await startChild(setup, assets);
        next.resolve(child ? await child.ask(next.job) : unsupportedResult(OVER_MODEL_LIMITS));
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
        if (busy && !idle.length && (busy >= MAX_PROCESSES || queue.length < JOBS_PER_PROCESS * busy)) return;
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
