// What the ways of confining a process have in common.
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { type Finished, runProcess } from '../host/process.ts';

/** Where things are under bubblewrap. */
export const INSIDE = { workspace: '/sandbox/workspace', home: '/sandbox/home', tmp: '/tmp', kit: '/sandbox/kit' };

export const NO_SANDBOX = 'install bubblewrap (`apt install bubblewrap`; on Windows, inside WSL 2) and allow it user ' +
  'namespaces, which Ubuntu 24.04 and Docker restrict; or set `isolation: none` in the study to go without a sandbox';

/** The read-only folders under a trial's own workspace and home, the lowest first. Only bubblewrap takes any. */
export interface Layers {
  workspace: string[];
  home: string[];
}

export interface Launch {
  /** A scratch folder that holds `workspace` and `home`. */
  dir: string;
  layers?: Layers;
  env: Record<string, string>;
  stdin?: string;
  timeoutSeconds: number;
  waited?(): number;
  maxBytes?: number;
}

/** How the process spells its folders. */
export interface Places {
  workspace: string;
  home: string;
  tmp: string;
  kit: string;
}

export interface Backend {
  places(dir: string): Places;
  /** Makes a relay reachable from the processes run in `dir`, and gives its address as they spell it. */
  listen(relay: Server, dir: string): Promise<string>;
  run(argv: string[], launch: Launch): Promise<Finished>;
  close?(): Promise<void>;
}

/** For `isolation: none`: fresh folders and the relay, with nothing to hold the process to them. */
export const unconfined = (kit: string): Backend => ({
  places: (dir) => ({ workspace: join(dir, 'workspace'), home: join(dir, 'home'), tmp: join(dir, 'tmp'), kit }),
  async listen(relay) {
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(relay.address() as AddressInfo).port}`;
  },
  run: (argv, { dir, ...launch }) => runProcess(argv, { ...launch, cwd: join(dir, 'workspace') }),
});
