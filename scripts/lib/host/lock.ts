import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import { badInput, codeOf } from '../errors.ts';

function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
  try {
    // A killed process still answers until its parent collects it.
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return true;
  }
}

/**
 * Runs `work` as the only writer of `what`. Each claimant leaves its process id in `dir` and then looks for others, so two can
 * never both go on, and a killed one's claim is void at once rather than after a timeout.
 */
export async function withLock<T>(dir: string, what: string, work: () => Promise<T>, patienceMs = 300): Promise<T> {
  const mine = join(dir, String(process.pid));
  mkdirSync(dir, { recursive: true });
  for (const deadline = Date.now() + patienceMs;; await sleep(10 + Math.random() * 50)) {
    writeFileSync(mine, '');
    const others = readdirSync(dir).filter((name) => /^[1-9]\d*$/.test(name) && Number(name) !== process.pid);
    const rival = others.find((pid) => isAlive(Number(pid)));
    if (!rival) {
      for (const dead of others) rmSync(join(dir, dead), { force: true });
      break;
    }
    rmSync(mine);
    if (Date.now() < deadline) continue;
    throw badInput(
      `${what} is in use by process ${rival}; wait for it, or delete ${join(dir, rival)} if that is not armslength`,
    );
  }
  try {
    return await work();
  } finally {
    rmSync(mine, { force: true });
  }
}
