// The macOS sandbox, on @anthropic-ai/sandbox-runtime. Untested on macOS: the tests run it through that library's
// Linux half. It denies the hidden folders, where bubblewrap allows only the listed ones.
import { badInput, messageOf } from '../errors.ts';
import { shellWord } from '../words.ts';
import { type Backend, unconfined } from './backend.ts';
import type { MountPolicy } from './mount-policy.ts';
import type { ProgramMount } from './program-mount.ts';

/** The library has one manager for the whole process. */
const relays = new Set<string>();
let users = 0;

export async function macos(policy: MountPolicy, kit: ProgramMount, hosts: string[]): Promise<Backend> {
  const refuse = (error: unknown): never => {
    throw badInput(
      `the sandbox is not available (${messageOf(error)}); run \`npm install @anthropic-ai/sandbox-runtime@0.0.78\` ` +
        'beside armslength and `brew install ripgrep`, or set `isolation: none` in the study',
    );
  };
  const { SandboxManager: manager } = await import('@anthropic-ai/sandbox-runtime').catch(refuse);
  const denied = { denyRead: policy.hidden, allowWrite: [], denyWrite: [] };
  await manager.initialize(
    { network: { allowedDomains: hosts, deniedDomains: [] }, filesystem: denied },
    ({ host, port }) => Promise.resolve(relays.has(`http://${host}:${port}`)),
  ).catch(refuse);
  users++;
  const plain = unconfined(kit.dir);
  return {
    places: plain.places,
    async listen(relay, dir) {
      const origin = await plain.listen(relay, dir);
      relays.add(origin);
      relay.on('close', () => relays.delete(origin));
      return origin;
    },
    async run(argv, launch) {
      const { workspace, home, tmp } = plain.places(launch.dir), allowWrite = [workspace, home, tmp];
      // On Linux the library's proxy is a socket in the temporary folder.
      const proxy = manager.getLinuxHttpSocketPath();
      const allowRead = [
        ...allowWrite,
        kit.dir,
        ...proxy ? [proxy] : [],
        ...policy.shown.filter((folder) => folder !== '/'),
      ];
      // The relay is on loopback, which is reachable only through the library's proxy.
      const command = ['env', 'NO_PROXY=', 'no_proxy=', `TMPDIR=${tmp}`, ...argv].map(shellWord).join(' ');
      const wrapped = await manager.wrapWithSandbox(command, undefined, {
        filesystem: { ...denied, allowRead, allowWrite },
      });
      return plain.run(['/bin/sh', '-c', wrapped], launch).finally(manager.cleanupAfterCommand);
    },
    async close() {
      if (--users === 0) await manager.reset();
    },
  };
}
