import { statSync } from 'node:fs';
import { join } from 'node:path';
import { tampered } from '../errors.ts';
import { hashFile } from '../records/canonical.ts';
import type { Pins, Tree } from '../records/plan.ts';
import { locateProgram, programName } from './programs.ts';

/** Refuses to go on once a pinned file differs from the plan. A file is hashed again only when its metadata moves. */
export class DriftGuard {
  readonly #pins: Pins;
  readonly #studyDir: string;
  readonly #seen = new Map<string, string>();
  readonly #programs = new Map<string, string>();

  constructor(pins: Pins, studyDir: string) {
    this.#pins = pins;
    this.#studyDir = studyDir;
  }

  #check(name: string, path: string, hash: string): void {
    const stat = statSync(path, { throwIfNoEntry: false });
    const state = stat?.isFile() && `${stat.ino} ${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}`;
    if (state && this.#seen.get(path) === state) return;
    if (!state || hashFile(path) !== hash) {
      const fault = state ? 'has changed since the plan was made' : 'is pinned by the plan but is missing';
      throw tampered(`${name} ${fault}; restore it to go on with this run, or plan a new run`);
    }
    this.#seen.set(path, state);
  }

  /** Where a pinned program is on this machine. */
  program(name: string): string {
    if (!this.#programs.has(name)) this.#programs.set(name, locateProgram(name, this.#studyDir) ?? '');
    return this.#programs.get(name)!;
  }

  checkFiles(files: Record<string, string>): void {
    for (const name in files) this.#check(name, join(this.#studyDir, name), files[name]);
  }

  checkTree(tree: Tree): void {
    for (const { from, sha256 } of Object.values(tree)) if (from) this.#check(from, join(this.#studyDir, from), sha256);
  }

  /** Everything that a command executes or reads in place. */
  checkCode(): void {
    this.checkFiles(this.#pins.code);
    const { programs } = this.#pins;
    for (const name in programs) this.#check(programName(name), this.program(name), programs[name].sha256);
  }
}
