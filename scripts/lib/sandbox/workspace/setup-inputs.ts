// What a run of `setup` depended on, found from the files' access times. Another commit can use its result if it
// has the same files there. So dependencies are shared between commits, and a build of later sources never is.
import { lutimesSync, readFileSync } from 'node:fs';
import { sha256 } from '../../records/canonical.ts';
import { entriesUnder, linkIn, namesIn, statIn, under } from './files.ts';

/** Paths, each with a hash of a file's contents or of a folder's names. */
export type Inputs = [path: string, state: string][];

/** Arms differ in these. Unless `setup` reads one, adding or removing it changes nothing, and both arms share a result. */
const GUIDES = /\.md$|^\.(claude|agents|codex|cursor)$/i;
/** It names the starting commit, and so stands for every file. */
const EVERYTHING = '.git/refs/heads/main';

function stateOf(source: string, path: string): string {
  const stat = statIn(source, path);
  if (stat?.isDirectory()) return sha256(namesIn(source, path).filter((name) => !GUIDES.test(name)).join('/'));
  if (stat?.isFile()) return `${sha256(readFileSync(under(source, path)))} ${stat.mode & 0o100}`;
  return stat ? linkIn(source, path) : 'absent';
}

export const hasInputs = (source: string, inputs: Inputs): boolean =>
  inputs.every(([path, state]) => stateOf(source, path) === state);

/** Starts watching `copy`, a fresh copy of `source`. Gives the function that lists what has been read in it since. */
export function watchReads(source: string, copy: string): () => Inputs {
  const paths: string[] = [];
  for (const [path, { mtime }] of entriesUnder(copy)) {
    lutimesSync(under(copy, path), 0, mtime);
    paths.push(path);
  }
  const wasRead = (path: string): boolean => statIn(copy, path)?.atimeMs !== 0;
  readFileSync(under(copy, '.git/HEAD'));
  const keepsAccessTimes = wasRead('.git/HEAD');

  return () => {
    const read = paths.filter(wasRead), isGit = (path: string): boolean => /^\.git(\/|$)/.test(path);
    const usedHistory = read.some((path) => /^\.git\/(index|objects\/pack\/.*)$/.test(path));
    // A tool asks whether a file exists without reading anything, mostly at the top. So the names there always count.
    const inputs = keepsAccessTimes && !usedHistory ? ['', ...read.filter((path) => !isGit(path))] : [EVERYTHING];
    return inputs.map((path) => [path, stateOf(source, path)]);
  };
}
