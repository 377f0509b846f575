// What the queue's tests and benchmark share: a real server on loopback, and workers.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { DIST, exec, NODE, write } from './harness.ts';

export const PASSWORD = 'open-sesame-42';

export async function until(isMet) {
  while (!await isMet()) await sleep(20, undefined, { ref: false });
}

/** Starts a program until the test ends. `says` resolves once it has printed a pattern. */
export function start(t, cwd, command, options) {
  const running = exec(cwd, command, options);
  let said = '', hasEnded = false;
  for (const stream of [running.child.stdout, running.child.stderr]) stream.on('data', (text) => said += text);
  running.then(() => hasEnded = true);
  t.after(() => running.child.kill('SIGKILL'));
  const says = (pattern) =>
    until(() => {
      if (hasEnded && !pattern.test(said)) throw new Error(`it ended without saying ${pattern}: ${said}`);
      return pattern.test(said);
    });
  return Object.assign(running, { says });
}

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** With `logged`, the server keeps every write that it is ever sent, as plain text under `dir`. */
export async function valkey(t, { logged = false, port = 0 } = {}) {
  port ||= await freePort();
  const dir = write({}), url = `redis://:${PASSWORD}@127.0.0.1:${port}`;
  const settings = { port, bind: '127.0.0.1', save: '', requirepass: PASSWORD, appendonly: logged ? 'yes' : 'no' };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const server = start(t, dir, ['valkey-server', ...flags]);
  await server.says(/Ready to accept/);
  const redis = new Redis(url).on('error', () => {});
  t.after(() => redis.disconnect());

  const command = [NODE, join(DIST, 'armslength.mjs')];
  return {
    url,
    port,
    dir,
    redis,
    server,
    /** Each worker starts in an empty folder. */
    worker: (flags = [], { env, runtime = [NODE], at = url } = {}) =>
      start(t, dir, [...runtime, command[1], 'worker', '--queue', at, ...flags], {
        env: { TMPDIR: write({}), ...env },
      }),
    study: (dir, flags = []) => start(t, dir, [...command, 'study', '.', '-o', 'run', '--queue', url, ...flags]),
  };
}
