// An agent's conversation, kept as a blob, so that a loop can go on with it after a restart or on another machine.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { Host } from '../../host/host.ts';
import type { Mask } from '../../host/secrets.ts';
import { tryJson } from '../../records/parse.ts';
import { isInnerPath } from '../../records/plan.ts';
import { Hash } from '../../records/settings.ts';
import type { SandboxSession } from '../../sandbox/sandbox.ts';
import { entriesUnder, MOST, readPlain, TooLarge } from '../../sandbox/workspace.ts';
import type { Request } from '../types.ts';
import type { Driver } from './types.ts';

const State = z.object({ session: z.string().regex(/^\w[\w-]*$/), files: Hash });
const Files = z.array(z.tuple([z.string().refine(isInnerPath), z.string()]));

/** Outside bubblewrap each turn has other folders, and Claude Code files a session under its workspace's name. */
function respelled(text: string, from: string, to: string): string {
  const asName = (path: string): string => path.replace(/[^a-zA-Z0-9]/g, '-');
  return text.replaceAll(from, () => to).replaceAll(asName(from), asName(to));
}
const WORKSPACE = '/sandbox/workspace';

export function saveSession(
  sandbox: SandboxSession,
  driver: Driver,
  session: string,
  mask: Mask,
  store: Request['store'],
): unknown {
  const kept = (text: string): string => mask(respelled(text, sandbox.inside.workspace, WORKSPACE));
  const entries = [...entriesUnder(sandbox.home)].filter(([path, stat]) =>
    stat.isFile() && driver.sessions!.test(path)
  );
  if (entries.reduce((sum, [, { size }]) => sum + size, 0) > MOST.bytes) throw new TooLarge();
  const files = entries.map(([path]) => [kept(path), kept(readPlain(join(sandbox.home, path)).toString())]);
  return { session, files: store(JSON.stringify(files)) };
}

/** Gives the session's id, or nothing if the earlier answer came from another kind of generator. */
export function restoreSession(
  sandbox: SandboxSession,
  driver: Driver,
  state: unknown,
  { blobs }: Host,
): string | undefined {
  const saved = State.safeParse(state).data;
  if (!saved) return undefined;
  const files = Files.parse(tryJson(blobs.text(saved.files))).filter(([path]) => driver.sessions?.test(path));
  for (const file of files) {
    const [path, text] = file.map((part) => respelled(part, WORKSPACE, sandbox.inside.workspace));
    mkdirSync(dirname(join(sandbox.home, path)), { recursive: true });
    writeFileSync(join(sandbox.home, path), text);
  }
  return files.length ? saved.session : undefined;
}
