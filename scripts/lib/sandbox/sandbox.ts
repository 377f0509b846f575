// Runs untrusted work, and trusted commands on untrusted files, each time in a fresh workspace and home.
import { mkdirSync, rmSync } from 'node:fs';
import type { Server } from 'node:http';
import { tmpdir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import process from 'node:process';
import which from 'which';
import { badInput } from '../errors.ts';
import { commandEnv, type Host } from '../host/host.ts';
import { type Finished, runProcess } from '../host/process.ts';
import { scratchDir } from '../host/scratch.ts';
import type { Task } from '../records/plan.ts';
import { type Backend, type Launch, type Places, unconfined } from './backend.ts';
import { bubblewrap } from './bubblewrap.ts';
import { NO_SANDBOX, testIsolation } from './canary.ts';
import { isWithin, MountPolicy, SYSTEM } from './mount-policy.ts';
import { HIDDEN, literal } from './names.ts';
import { type Contents, ProgramMount } from './program-mount.ts';

/** One use of a sandbox. */
export interface SandboxSession {
  /** The two writable folders as this machine spells them. Nothing in them can be trusted after `run`. */
  workspace: string;
  home: string;
  inside: Places;
  argv(command: string[], task?: Task): string[];
  listen(relay: Server): Promise<string>;
  run(argv: string[], options?: Partial<Omit<Launch, 'dir'>>): Promise<Finished>;
  /** Takes secrets and this machine's paths out of a text. */
  scrub(text: string): string;
}

/** The shell says that the sandbox came up, so that its failure is never taken for the command's. */
const STARTED = 'started\n', ANNOUNCE = ['/bin/sh', '-c', 'echo started >&2; exec "$@"', 'sh'];

function unannounced(finished: Finished): Finished {
  const at = finished.stderr.indexOf(STARTED);
  if (at >= 0) return { ...finished, stderr: finished.stderr.slice(at + STARTED.length) };
  return { ...finished, exit: null, fault: 'unstarted', ending: `could not start (its sandbox ${finished.ending})` };
}

/** An agent can leave folders that are read-only, or deeper than a path may be long. */
async function remove(dir: string): Promise<void> {
  try {
    rmSync(dir, { recursive: true });
  } catch {
    const script = 'chmod -R u+rwX "$0"; rm -rf "$0"';
    await runProcess(['/bin/sh', '-c', script, dir], { cwd: '/', env: commandEnv({ env: [] }), timeoutSeconds: 600 });
  }
}

export class Sandbox {
  readonly #host: Host;
  readonly #kit: ProgramMount;
  readonly #backend: Backend;
  readonly #path: string[];
  readonly #hidden?: RegExp;

  private constructor(host: Host, policy: MountPolicy, kit: ProgramMount, backend: Backend) {
    [this.#host, this.#kit, this.#backend] = [host, kit, backend];
    const path = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
    this.#path = [...new Set([...path.filter(policy.reaches), '/usr/bin', '/bin'])];
    const hidden = policy.hidden.filter((folder) =>
      folder !== tmpdir() && !isWithin(backend.places('/').workspace, folder)
    );
    const longestFirst = hidden.sort((a, b) => b.length - a.length).map(literal);
    this.#hidden = hidden.length ? new RegExp(`(?<![\\w.>-])(${longestFirst.join('|')})(?![\\w.-])`, 'g') : undefined;
  }

  /** Refuses unless the sandbox proves sealed, or the study asks for none. */
  static async open(host: Host, contents: Contents, platform = process.platform): Promise<Sandbox> {
    const { isolation, sandbox } = host.design, isConfined = isolation === 'sandbox';
    const policy = new MountPolicy(host, isConfined && platform === 'linux' ? SYSTEM : ['/']);
    const kit = new ProgramMount(host, policy, contents);
    if (!isConfined) return new Sandbox(host, policy, kit, unconfined(kit.dir));

    const bwrap = platform === 'linux' && which.sync('bwrap', { nothrow: true });
    if (!bwrap && platform !== 'darwin') throw badInput(`bubblewrap was not found; ${NO_SANDBOX}`);
    const backend = bwrap
      ? bubblewrap(bwrap, policy, kit)
      : await (await import('./macos.ts')).macos(policy, kit, sandbox?.hosts ?? []);
    const opened = new Sandbox(host, policy, kit, backend), runtime = kit.bring(process.execPath);
    await opened.enter((session) => testIsolation(session, policy, runtime)).catch(async (error) => {
      await opened.close();
      throw error;
    });
    return opened;
  }

  #env({ home, tmp, kit }: Places): Record<string, string> {
    const { design, keyVariables } = this.#host;
    const passed = commandEnv({ ...design, env: design.env.filter((name) => !keyVariables.includes(name)) });
    return { ...passed, HOME: home, TMPDIR: tmp, PATH: [join(kit, 'bin'), ...this.#path].join(delimiter) };
  }

  async enter<T>(work: (session: SandboxSession) => Promise<T>): Promise<T> {
    const host = this.#host, backend = this.#backend, dir = scratchDir(), inside = backend.places(dir);
    const [workspace, home] = ['workspace', 'home', 'tmp'].map((name) => (mkdirSync(join(dir, name)), join(dir, name)));
    const { timeoutSeconds } = host.design;
    try {
      return await work({
        workspace,
        home,
        inside,
        argv: (command, task) => this.#kit.argv(command, inside.kit, inside.workspace, task),
        listen: (relay) => backend.listen(relay, dir),
        run: async (argv, { env, ...options } = {}) => {
          host.drift.checkCode();
          const launch = { dir, timeoutSeconds, ...options, env: { ...this.#env(inside), ...env } };
          const finished = unannounced(await backend.run([...ANNOUNCE, ...argv], launch));
          host.drift.checkCode();
          return finished;
        },
        scrub: (text) => {
          text = text.replaceAll(dir, '/sandbox').replaceAll(this.#kit.dir, '/sandbox/kit');
          if (this.#hidden) text = text.replace(this.#hidden, HIDDEN);
          return host.mask(text.replaceAll(dirname(dir), HIDDEN));
        },
      });
    } finally {
      await remove(dir);
    }
  }

  close = async (): Promise<void> => await this.#backend.close?.();
}
