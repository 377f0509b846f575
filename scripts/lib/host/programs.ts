import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import process from 'node:process';
import which from 'which';
import { BUILT } from '../records/plan.ts';

export const SCRIPT = /\.([cm]?[jt]s|py|rb|sh|pl|php|lua|jar|wasm)$/;

/** Everything in here can be made again. */
export const cacheDir = (): string =>
  join(process.env.XDG_CACHE_HOME || join(process.env.HOME || homedir(), '.cache'), 'armslength');

export const buildCache = (): string => join(cacheDir(), 'builds');

/** Finds a program by the name that a plan gives it. */
export function locateProgram(name: string, studyDir: string): string | undefined {
  if (name.startsWith(BUILT)) return join(buildCache(), name.slice(BUILT.length));
  if (name.includes('/')) return resolve(studyDir, name);
  const found = which.sync(name, { nothrow: true });
  return found ? resolve(found) : undefined;
}
