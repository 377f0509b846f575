// The Linux sandbox: new namespaces, in which only what is listed here exists.
import { once } from 'node:events';
import { existsSync, lstatSync, mkdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import { runProcess } from '../host/process.ts';
import { tryJson } from '../records/parse.ts';
import { type Backend, INSIDE } from './backend.ts';
import type { MountPolicy } from './mount-policy.ts';
import type { ProgramMount } from './program-mount.ts';
import { mountArguments } from './workspace/overlay.ts';

const SOCKET = '/sandbox/relay.sock', PORT = 28417;

/** What programs need of /etc. The rest may hold keys, or settings that the agents would load. */
const ETC =
  'alternatives ld.so.cache ld.so.conf ld.so.conf.d os-release fonts ssl/certs ssl/cert.pem ssl/openssl.cnf ' +
  'ca-certificates pki/ca-trust pki/tls/certs crypto-policies';

/** Runs inside. It forwards a loopback port to the relay's socket, and then starts the command. */
const BRIDGE = `const net = require('node:net'), [program, ...args] = process.argv.slice(2);
net.createServer({ allowHalfOpen: true }, (near) => {
  const far = net.connect({ path: '${SOCKET}', allowHalfOpen: true });
  for (const [from, to] of [[near, far], [far, near]]) from.on('error', () => to.destroy()).pipe(to);
}).listen(${PORT}, '127.0.0.1', () => {
  require('node:child_process').spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 137));
});`;

/**
 * Node gives a child sockets, which cannot be opened again as /dev/stdin or /dev/stderr, so these are a file and pipes.
 * The readers leave the process group, which is ended before they may have passed everything on.
 */
const START = `cat >stdin; [ -p stdout ] || mkfifo stdout stderr || exit
setsid cat stdout & setsid cat stderr >&2 &
exec "$@" >stdout 2>stderr <stdin 3>info`;

/** Outer folders come first, so that each mount or mask covers only what is below it. */
function mounts(policy: MountPolicy): string[] {
  const masked = policy.hidden.filter((folder) => policy.shows(dirname(folder)));
  return [...policy.shown, ...masked].sort((a, b) => a.length - b.length).flatMap((folder) => {
    if (masked.includes(folder)) return ['--tmpfs', folder];
    return lstatSync(folder).isSymbolicLink()
      ? ['--symlink', readlinkSync(folder), folder]
      : ['--ro-bind', folder, folder];
  });
}

function ownEtc(kit: ProgramMount): string[] {
  const files = {
    passwd: `agent:x:${process.getuid!()}:${process.getgid!()}::${INSIDE.home}:${
      existsSync('/bin/bash') ? '/bin/bash' : '/bin/sh'
    }\n`,
    group: `agent:x:${process.getgid!()}:\n`,
    hosts: '127.0.0.1 localhost sandbox\n::1 localhost\n',
  };
  mkdirSync(join(kit.dir, 'etc'));
  return Object.entries(files).flatMap(([name, text]) => {
    writeFileSync(join(kit.dir, 'etc', name), text);
    return ['--ro-bind', join(kit.dir, 'etc', name), `/etc/${name}`];
  });
}

/** The first process of a namespace ends only after all the others, and that may be after bubblewrap itself. */
async function emptied(infoFile: string): Promise<void> {
  const info = existsSync(infoFile) ? tryJson(readFileSync(infoFile, 'utf8')) as { 'child-pid'?: number } : undefined;
  const isRunning = (): boolean => {
    try {
      return !/\) [ZX] [^)]*$/.test(readFileSync(`/proc/${info?.['child-pid']}/stat`, 'utf8'));
    } catch {
      return false;
    }
  };
  while (isRunning()) await sleep(1);
}

export function bubblewrap(program: string, policy: MountPolicy, kit: ProgramMount): Backend {
  writeFileSync(join(kit.dir, 'bridge.cjs'), BRIDGE);
  const runtime = [resolve(INSIDE.kit, kit.bring(process.execPath)), ...process.versions.deno ? ['run', '-A'] : []];
  // There is no --new-session: the process already has no terminal, and staying in its group lets a timeout reach it.
  const fixed = [
    ...'--unshare-all --cap-drop ALL --die-with-parent --hostname sandbox --proc /proc --dev /dev --tmpfs /tmp'.split(
      ' ',
    ),
    ...mounts(policy),
    ...ETC.split(' ').flatMap((name) => ['--ro-bind-try', `/etc/${name}`, `/etc/${name}`]),
    ...ownEtc(kit),
    ...['--ro-bind', kit.dir, INSIDE.kit, '--chdir', INSIDE.workspace],
  ];
  return {
    places: () => INSIDE,
    async listen(relay, dir) {
      await once(relay.listen(join(dir, 'relay')), 'listening');
      return `http://127.0.0.1:${PORT}`;
    },
    async run(argv, { dir, layers, ...launch }) {
      const own = (['workspace', 'home'] as const)
        .flatMap((name) => mountArguments(layers?.[name] ?? [], join(dir, name), INSIDE[name]));
      const bridge = existsSync(join(dir, 'relay'))
        ? ['--ro-bind', join(dir, 'relay'), SOCKET, '--', ...runtime, `${INSIDE.kit}/bridge.cjs`]
        : ['--'];
      const start = ['/bin/sh', '-c', START, 'sh', program, '--info-fd', '3'];
      const finished = await runProcess([...start, ...fixed, ...own, ...bridge, ...argv], { ...launch, cwd: dir });
      await emptied(join(dir, 'info'));
      return finished;
    },
  };
}
