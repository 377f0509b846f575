// Before a sandbox is trusted, a probe inside it tries to reach what it must not.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import process from 'node:process';
import { badInput } from '../errors.ts';
import { explain } from '../host/process.ts';
import { withScratch } from '../host/scratch.ts';
import { tryJson } from '../records/parse.ts';
import { some } from '../words.ts';
import { NO_SANDBOX } from './backend.ts';
import { isWithin, type MountPolicy } from './mount-policy.ts';
import type { SandboxSession } from './sandbox.ts';

const PROBE = `const fs = require('node:fs'), { paths, port, canary } = JSON.parse(fs.readFileSync(0, 'utf8'));
const opens = (path) => { try { return fs.closeSync(fs.openSync(path, 'r')), true; } catch { return false; } };
const found = paths.filter(opens);
if (JSON.stringify(process.env).includes(canary)) found.push('the environment');
const end = (...more) => (fs.writeSync(1, JSON.stringify([...found, ...more])), process.exit());
require('node:net').connect(port, '127.0.0.1', () => end('the network')).on('error', () => end());`;

/** Some entries of each hidden folder. Those that lead to something shown on purpose prove nothing. */
function hiddenSamples({ hidden, secret, shown }: MountPolicy, ours: string[]): string[] {
  const entries = (folder: string): string[] => {
    try {
      return readdirSync(folder).map((name) => join(folder, name));
    } catch {
      // A folder that we cannot list, such as another user's home.
      return [];
    }
  };
  // The planted file stands for the temporary folder, in which a sandbox may keep files of its own.
  const temporary = realpathSync(tmpdir());
  const meant = [...shown, ...ours, '/etc', '/proc', '/dev', '/tmp'];
  return [...new Set([...secret, ...hidden])].filter((folder) => folder !== '/' && folder !== temporary).flatMap((
    folder,
  ) => entries(folder).filter((path) => !meant.some((other) => isWithin(other, path))).slice(0, 50));
}

export function testIsolation(
  session: SandboxSession,
  policy: MountPolicy,
  runtime: string,
  allowsLoopback = false,
): Promise<void> {
  return withScratch(async (outside) => {
    const canary = randomUUID(), planted = join(outside, 'canary'), server = createServer((socket) => socket.destroy());
    writeFileSync(planted, canary);
    writeFileSync(join(session.workspace, 'probe.cjs'), PROBE);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address() as AddressInfo;
    const paths = [planted, ...hiddenSamples(policy, Object.values(session.inside))];
    process.env.ARMSLENGTH_CANARY = canary;
    const argv = [resolve(session.inside.kit, runtime), ...process.versions.deno ? ['run', '-A'] : [], 'probe.cjs'];
    const finished = await session.run(argv, { stdin: JSON.stringify({ paths, port, canary }), timeoutSeconds: 60 })
      .finally(() => server.close());
    delete process.env.ARMSLENGTH_CANARY;
    const found = tryJson(finished.stdout);
    if (!Array.isArray(found)) {
      throw badInput(`the sandbox does not work here: its test ${explain(finished)}; ${NO_SANDBOX}`);
    }
    const reached = found.filter((thing) => !allowsLoopback || thing !== 'the network');
    if (reached.length) {
      throw badInput(
        `the sandbox does not hide ${some(reached)}; keep the study and its runs out of the system's folders`,
      );
    }
  });
}
