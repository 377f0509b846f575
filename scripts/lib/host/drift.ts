import { statSync } from 'node:fs';
import { join } from 'node:path';
import { tampered } from '../errors.ts';
import { hashFile } from '../records/canonical.ts';
import { type Loads, type Pins, programName, type Tree } from '../records/plan.ts';
import { locateProgram, SCRIPT } from './programs.ts';

/** Each costs a system call before and after every command. */
const MOST_GUARDED = 200;

/** Refuses to go on once a pinned file differs from the plan. A file is hashed again only when its metadata moves. */
export class DriftGuard {
  readonly #pins: Pins;
  readonly #studyDir: string;
  readonly #seen = new Map<string, string>();
  #loads: Loads = {};
  readonly #programs = new Map<string, string>();

  constructor(pins: Pins, studyDir: string) {
    this.#pins = pins;
    this.#studyDir = studyDir;
  }

  #faultIn(path: string, hash: string): string | undefined {
    const stat = statSync(path, { throwIfNoEntry: false });
    if (!stat?.isFile()) return 'is pinned by the plan but is missing';
    const state = `${stat.ino} ${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}`;
    if (this.#seen.get(path) !== state && hashFile(path) !== hash) return 'has changed since the plan was made';
    this.#seen.set(path, state);
  }

  #check(name: string, path: string, hash: string): void {
    const fault = this.#faultIn(path, hash);
    if (fault) throw tampered(`${name} ${fault}; restore it to go on with this run, or plan a new run`);
  }

  areUnchanged = (files: Record<string, string>): boolean =>
    Object.entries(files).every(([name, hash]) => !this.#faultIn(join(this.#studyDir, name), hash));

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

  /** From now on, `checkCode` also covers the nearest files of code among these. */
  guardLoads(loads: Loads): void {
    const code = Object.entries(loads).filter(([name]) => SCRIPT.test(name) && !/^(…\/|package )/.test(name));
    this.#loads = Object.fromEntries(code.sort(([a], [b]) => a.length - b.length).slice(0, MOST_GUARDED));
  }

  isGuarded = (name: string): boolean => Object.hasOwn(this.#loads, name);

  /** Everything that a command executes or reads in place. */
  checkCode(): void {
    this.checkFiles(this.#pins.code);
    this.checkFiles(this.#loads);
    const { programs } = this.#pins;
    for (const name in programs) this.#check(programName(name), this.program(name), programs[name].sha256);
  }
}
