// What an agent did to its workspace. It is stored as a blob, and names a further blob for each file written.
import * as z from 'zod';
import type { Blobs } from './blobs.ts';
import { conform, tryJson } from './parse.ts';
import { isInnerPath } from './plan.ts';
import { Hash } from './settings.ts';

/** A file, a symbolic link, or with neither `sha256` nor `link` a removal. */
const Change = z.object({
  path: z.string().refine(isInnerPath, 'a path must stay inside its folder'),
  sha256: Hash.optional(),
  executable: z.literal(true).optional(),
  link: z.string().optional(),
});
export type Change = z.infer<typeof Change>;

export const readChanges = (blobs: Blobs, hash?: string): Change[] =>
  hash ? conform(z.array(Change), tryJson(blobs.text(hash)), blobs.path(hash)) : [];

const foldersOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

/** Tells whether a path cannot exist beside these: it is one of them, a folder of one, or below one. */
export function clashesWith(paths: string[]): (path: string) => boolean {
  const files = new Set(paths), folders = new Set(paths.flatMap(foldersOf));
  return (path) => files.has(path) || folders.has(path) || isBelow(path, files);
}

export const isBelow = (path: string, others: Set<string>): boolean =>
  foldersOf(path).some((folder) => others.has(folder));
