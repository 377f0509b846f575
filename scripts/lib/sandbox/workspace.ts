// Reads what an agent left behind, and builds its workspace again. No symbolic link is ever followed.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { layOut } from '../host/scratch.ts';
import type { Mask } from '../host/secrets.ts';
import { LIMITS, mebibytes } from '../limits.ts';
import type { Blobs } from '../records/blobs.ts';
import { sha256 } from '../records/canonical.ts';
import { type Change, clashesWith, isBelow } from '../records/changes.ts';
import { isInnerPath, type Tree } from '../records/plan.ts';
import { count } from '../words.ts';

export const MOST = { files: 10_000, bytes: 256 * 2 ** 20, pathBytes: 900 };
const LEFT_OUT = new Set(['.git', '__pycache__']);

export class TooLarge extends Error {
  override message = `the changes are over the limit of ${count(MOST.files, 'file')} or ${mebibytes(MOST.bytes)}`;
}

/** The plain files and links under a folder, in order. The agent may have taken away our permission to read them. */
export function* entriesUnder(root: string, path = '', depth = 0): Generator<[string, fs.Stats]> {
  const full = join(root, path), stat = fs.lstatSync(full, { throwIfNoEntry: false });
  if (stat?.isDirectory()) {
    if (depth > LIMITS.nesting) throw new TooLarge();
    if (~stat.mode & 0o700) fs.chmodSync(full, 0o700);
    for (const name of fs.readdirSync(full).sort()) {
      const inner = join(path, name);
      if (Buffer.byteLength(inner) > MOST.pathBytes) throw new TooLarge();
      if (!LEFT_OUT.has(name) && isInnerPath(inner)) yield* entriesUnder(root, inner, depth + 1);
    }
  } else if (path && (stat?.isFile() || stat?.isSymbolicLink())) {
    if (stat.isFile() && ~stat.mode & 0o400) fs.chmodSync(full, stat.mode | 0o400);
    yield [path, stat];
  }
}

export function readPlain(path: string): Buffer {
  const fd = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    if (fs.fstatSync(fd).size > LIMITS.fixtureBytes) throw new TooLarge();
    return fs.readFileSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** How a folder differs from the tree that it began as. Nothing is stored unless all of it is within the limits. */
export function changesIn(dir: string, base: Tree, mask: Mask, store: (data: Uint8Array) => string): Change[] {
  const before = new Map(Object.entries(base)), found: (Change & { data?: Buffer })[] = [];
  let bytes = 0;
  for (const [path, stat] of entriesUnder(dir)) {
    const old = before.get(path), executable = stat.mode & 0o100 ? true : undefined;
    before.delete(path);
    if (stat.isSymbolicLink()) found.push({ path, link: mask(fs.readlinkSync(join(dir, path))) });
    else {
      if (!old && bytes + stat.size > MOST.bytes) throw new TooLarge();
      const data = readPlain(join(dir, path));
      if (old?.sha256 === sha256(data) && old.executable === executable) continue;
      bytes += data.length;
      found.push({ path, executable, data });
    }
    if (bytes > MOST.bytes || found.length > MOST.files) throw new TooLarge();
  }
  // Latin-1 maps bytes to characters one for one, so a file need not be text to be masked.
  const masked = (data: Buffer): Buffer => Buffer.from(mask(data.toString('latin1')), 'latin1');
  return [
    ...found.map(({ data, ...change }) => ({
      ...change,
      path: mask(change.path),
      sha256: data && store(masked(data)),
    })),
    ...[...before.keys()].sort().map((path) => ({ path })),
  ];
}

export interface Layers {
  base: Tree;
  changes?: Change[];
  /** Hidden files, which displace whatever is in their way. */
  top?: Tree;
}

/** Lays out a workspace in an empty folder. Links come last, so that nothing is written through one. */
export function rebuild({ base, changes = [], top = {} }: Layers, blobs: Blobs, dir: string, clock?: string): void {
  const isDisplaced = clashesWith(Object.keys(top)), changed = new Set(changes.map(({ path }) => path));
  const kept = changes.filter(({ path, sha256, link }) => (sha256 || link) && !isDisplaced(path));
  const isReplaced = clashesWith(kept.map(({ path }) => path));
  const files = [
    ...Object.entries(base).filter(([path]) => !changed.has(path) && !isReplaced(path) && !isDisplaced(path)),
    ...kept.flatMap(({ path, sha256, executable }) => sha256 ? [[path, { sha256, executable }] as const] : []),
    ...Object.entries(top),
  ];
  layOut(Object.fromEntries(files), blobs, dir, clock);
  const paths = new Set(kept.map(({ path }) => path));
  const links = kept.filter(({ path, sha256 }) => !sha256 && !isBelow(path, paths));
  for (const { path } of links) fs.mkdirSync(dirname(join(dir, path)), { recursive: true });
  for (const { path, link } of links) fs.symlinkSync(link!, join(dir, path));
}
