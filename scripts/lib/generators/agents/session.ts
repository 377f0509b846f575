// An agent's conversation, kept as a blob, so that a loop can go on with it after a restart or on another machine.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { Host } from '../../host/host.ts';
import type { Mask } from '../../host/secrets.ts';
import { tryJson } from '../../records/parse.ts';
import { isInnerPath } from '../../records/plan.ts';
import { Hash } from '../../records/settings.ts';
import { INSIDE } from '../../sandbox/backend.ts';
import type { SandboxSession } from '../../sandbox/sandbox.ts';
import { entriesUnder, readPlain } from '../../sandbox/workspace/files.ts';
import type { Request } from '../types.ts';
import type { Driver } from './types.ts';

const MOST_BYTES = 256 * 2 ** 20;

const State = z.object({ session: z.string().regex(/^\w[\w-]*$/), files: Hash });
const Files = z.array(z.tuple([z.string().refine(isInnerPath), z.string()]));

/** Outside bubblewrap each turn has other folders, and Claude Code files a session under its workspace's name. */
function respelled(text: string, from: string, to: string): string {
  const asName = (path: string): string => path.replace(/[^a-zA-Z0-9]/g, '-');
  return text.replaceAll(from, () => to).replaceAll(asName(from), asName(to));
}

export function saveSession(
  sandbox: SandboxSession,
  driver: Driver,
  session: string,
  mask: Mask,
  store: Request['store'],
): unknown {
  const kept = (text: string): string => mask(respelled(text, sandbox.inside.workspace, INSIDE.workspace));
  const entries = [...entriesUnder(sandbox.home)].filter(([path, stat]) =>
    stat.isFile() && driver.sessions!.test(path)
  );
  // Without its session, the agent is given the conversation as text.
  if (entries.reduce((sum, [, { size }]) => sum + size, 0) > MOST_BYTES) return undefined;
  const files = entries.map(([path]) => [kept(path), kept(String(readPlain(sandbox.home, path)))]);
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
    const [path, text] = file.map((part) => respelled(part, INSIDE.workspace, sandbox.inside.workspace));
    mkdirSync(dirname(join(sandbox.home, path)), { recursive: true });
    writeFileSync(join(sandbox.home, path), text);
  }
  return files.length ? saved.session : undefined;
}
