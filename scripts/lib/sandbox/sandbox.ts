// Runs untrusted work, and trusted commands on untrusted files, each time in a fresh workspace and home.
import { mkdirSync, rmSync } from 'node:fs';
import type { Server } from 'node:http';
import { tmpdir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import process from 'node:process';
import which from 'which';
import { badInput } from '../errors.ts';
import type { Task } from '../records/plan.ts';
import { type Finished, runProcess } from '../host/process.ts';
import { commandEnv, keyName, type Site } from '../host/host.ts';
import { scratchDir } from '../host/scratch.ts';
import { type Backend, type Launch, type Places, unconfined } from './backend.ts';
import { bubblewrap } from './bubblewrap.ts';
import { NO_SANDBOX, proveSealed } from './canary.ts';
import { type Contents, Kit } from './program-mount.ts';
import { HIDDEN, literal } from './names.ts';
import { isWithin, SYSTEM, View } from './mount-policy.ts';

/** One use of a sandbox. */
export interface Cell {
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
  readonly #site: Site;
  readonly #kit: Kit;
  readonly #backend: Backend;
  readonly #path: string[];
  readonly #hidden?: RegExp;

  private constructor(site: Site, view: View, kit: Kit, backend: Backend) {
    [this.#site, this.#kit, this.#backend] = [site, kit, backend];
    const path = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
    this.#path = [...new Set([...path.filter(view.reaches), '/usr/bin', '/bin'])];
    const hidden = view.hidden.filter((folder) =>
      folder !== tmpdir() && !isWithin(backend.places('/').workspace, folder)
    );
    const longestFirst = hidden.sort((a, b) => b.length - a.length).map(literal);
    this.#hidden = hidden.length ? new RegExp(`(?<![\\w.>-])(${longestFirst.join('|')})(?![\\w.-])`, 'g') : undefined;
  }

  /** Refuses unless the sandbox proves sealed, or the study asks for none. */
  static async open(site: Site, contents: Contents, platform = process.platform): Promise<Sandbox> {
    const { isolation, sandbox } = site.design, isConfined = isolation === 'sandbox';
    const view = new View(site, isConfined && platform === 'linux' ? SYSTEM : ['/']);
    const kit = new Kit(site, view, contents);
    if (!isConfined) return new Sandbox(site, view, kit, unconfined(kit.dir));

    const bwrap = platform === 'linux' && which.sync('bwrap', { nothrow: true });
    if (!bwrap && platform !== 'darwin') throw badInput(`bubblewrap was not found; ${NO_SANDBOX}`);
    const backend = bwrap
      ? bubblewrap(bwrap, view, kit)
      : await (await import('./macos.ts')).macos(view, kit, sandbox?.hosts ?? []);
    const opened = new Sandbox(site, view, kit, backend), runtime = kit.bring(process.execPath);
    await opened.enter((cell) => proveSealed(cell, view, runtime)).catch(async (error) => {
      await opened.close();
      throw error;
    });
    return opened;
  }

  #env({ home, tmp, kit }: Places): Record<string, string> {
    const { design } = this.#site, keys = design.arms.map(({ generator }) => keyName(generator));
    const passed = commandEnv({ ...design, env: design.env.filter((name) => !keys.includes(name)) });
    return { ...passed, HOME: home, TMPDIR: tmp, PATH: [join(kit, 'bin'), ...this.#path].join(delimiter) };
  }

  async enter<T>(work: (cell: Cell) => Promise<T>): Promise<T> {
    const site = this.#site, backend = this.#backend, dir = scratchDir(), inside = backend.places(dir);
    const [workspace, home] = ['workspace', 'home', 'tmp'].map((name) => (mkdirSync(join(dir, name)), join(dir, name)));
    const { timeoutSeconds } = site.design;
    try {
      return await work({
        workspace,
        home,
        inside,
        argv: (command, task) => this.#kit.argv(command, inside.kit, inside.workspace, task),
        listen: (relay) => backend.listen(relay, dir),
        run: async (argv, { env, ...options } = {}) => {
          site.drift.checkCode();
          const launch = { dir, timeoutSeconds, ...options, env: { ...this.#env(inside), ...env } };
          const finished = unannounced(await backend.run([...ANNOUNCE, ...argv], launch));
          site.drift.checkCode();
          return finished;
        },
        scrub: (text) => {
          text = text.replaceAll(dir, '/sandbox').replaceAll(this.#kit.dir, '/sandbox/kit');
          if (this.#hidden) text = text.replace(this.#hidden, HIDDEN);
          return site.mask(text.replaceAll(dirname(dir), HIDDEN));
        },
      });
    } finally {
      await remove(dir);
    }
  }

  close = async (): Promise<void> => await this.#backend.close?.();
}
