// Follows the names in some commands to every file and package that they could load, and hashes those.
import { existsSync, readFileSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, extname, isAbsolute, join, parse, relative, resolve } from 'node:path';
import which from 'which';
import { isCredential, isDotenv, isSecretFile, readDotenv } from '../host/credentials.ts';
import { statOf } from '../host/pinner.ts';
import { canonical, hashFile, sha256 } from '../records/canonical.ts';
import { only } from '../records/command-words.ts';
import { tryJson } from '../records/parse.ts';
import type { Loads } from '../records/plan.ts';
import * as folders from './folders.ts';
import { CODE, type Mentions, mentionsIn } from './mentions.ts';

const READ_BYTES = 2 ** 22;
/** A larger file, such as a model's weights, is known by its size and time. */
const HASHED_BYTES = 2 ** 29;
const NODE_PACKAGE = /^.*\/node_modules\/((?:@[^/]+\/)?[^/.][^/]*)/;
/** Data that may name further files. */
const SETTINGS = /(\.(json|jsonc|ya?ml|toml|cfg|ini)|^Makefile|^justfile)$/;

const hashes = new Map<string, string>();

function hashOf(path: string, { size, mtimeMs, ctimeMs }: Stats): string {
  const state = `${path} ${size} ${mtimeMs} ${ctimeMs}`;
  if (!hashes.has(state)) hashes.set(state, size > HASHED_BYTES ? sha256(`${size} ${mtimeMs}`) : hashFile(path));
  return hashes.get(state)!;
}

/** One hash for a folder that is not followed any further. `identify` gives the hash of a file. */
export function hashTree(path: string, identify = hashOf, seen = new Set<string>()): string {
  const stat = statOf(path);
  if (!stat?.isDirectory()) return stat?.isFile() ? identify(path, stat) : '';
  if (seen.size === seen.add(realpathSync(path)).size) return '';
  return sha256(canonical(folders.namesIn(path).map((name) => [name, hashTree(join(path, name), identify, seen)])));
}

export class Reach {
  /** Whether any of the code looks as if it writes files. */
  writesFiles = false;
  readonly #studyDir: string;
  readonly #top: string;
  /** Files that count only where their whole name is given. */
  readonly #apart: Set<string>;
  readonly #found = new Map<string, Set<string>>();
  /** Files that the plan pins in its own way. */
  readonly #pinned = new Set<string>();
  readonly #seen = new Set<string>();
  readonly #listings = new Map<string, Map<string, string[]>>();
  /** Where every name is looked for, besides the folders around the file that gives it. */
  readonly #searched: Set<string>;
  readonly #unread: { text: string; path?: string }[] = [];

  constructor(studyDir: string, apart: string[]) {
    this.#studyDir = realpathSync(studyDir);
    this.#searched = new Set(folders.projectFolders(this.#studyDir));
    this.#top = [...this.#searched].at(-1)!;
    this.#apart = new Set(apart.map((name) => join(this.#studyDir, name)));
  }

  /** A name that holds on any machine: the path from the study, or for a far file the end of its path. */
  #nameOf(path: string): string {
    const isNear = path.startsWith(`${this.#top}/`) || !relative(this.#studyDir, path).startsWith('../../');
    return isNear ? relative(this.#studyDir, path) : `…/${basename(dirname(path))}/${basename(path)}`;
  }

  #record(name: string, hash: string): void {
    this.#found.set(name, (this.#found.get(name) ?? new Set<string>()).add(hash));
  }

  #isNew = (path: string): boolean => this.#seen.size < this.#seen.add(path).size;

  #addNodePackage(dir: string, name: string): void {
    if (!this.#isNew(dir)) return;
    this.#record(`package ${name}`, hashTree(dir));
    const path = join(dir, 'package.json'), manifest = Object(existsSync(path) && tryJson(readFileSync(path, 'utf8')));
    const needed = { ...manifest.dependencies, ...manifest.optionalDependencies, ...manifest.peerDependencies };
    for (const other of Object.keys(needed)) this.#addFromNodeModules(dir, other);
  }

  #addFromNodeModules(from: string, specifier: string): void {
    const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? '';
    const holder = folders.ancestorsOf(from).find((dir) =>
      this.#entriesOf(join(dir, 'node_modules')).has(name.split('/')[0]) && existsSync(join(dir, 'node_modules', name))
    );
    if (holder) this.add(join(holder, 'node_modules', name));
  }

  #addPython(prefix: string): void {
    for (const site of folders.sitesOf(prefix).filter((one) => !this.#searched.has(one))) {
      for (const dir of [site, ...folders.editableFolders(site)]) this.#searched.add(dir);
      this.#record("Python's packages", sha256(folders.namesIn(site).filter((name) => name.endsWith('-info')).join()));
    }
  }

  #addFolder(dir: string): void {
    if (existsSync(join(dir, 'pyvenv.cfg'))) return this.#addPython(dir);
    // A folder that holds the study is only where things are.
    if (`${this.#studyDir}/`.startsWith(`${dir}/`) || folders.isRunFolder(dir) || basename(dir) === 'node_modules') {
      return;
    }
    for (const name of folders.namesIn(dir)) this.add(join(dir, name), false);
  }

  #addFile(path: string, stat: Stats, isNamed: boolean): void {
    if (isDotenv(path)) {
      const plain = only(readDotenv(path), (name, value) => !isCredential(name, value));
      return this.#record(this.#nameOf(path), sha256(canonical(plain)));
    }
    if (isSecretFile(path)) return;
    const text = stat.size <= READ_BYTES ? readFileSync(path, 'utf8') : '\0';
    // Our own stages' output, or a file that the shell has just emptied to receive it.
    if (text.startsWith('{"#":') || (!text && !isNamed)) return;
    if (!this.#pinned.has(path)) this.#record(this.#nameOf(path), hashOf(path, stat));
    const isRead = CODE.test(path) || text.startsWith('#!') ||
      (isNamed && SETTINGS.test(basename(path)) && !this.#apart.has(path));
    if (isRead && !text.includes('\0')) this.#unread.push({ text, path });
  }

  /** Adds a file, folder or package. `isNamed` is false for one that is only in a named folder, or has a named ending. */
  add(given: string, isNamed = true): void {
    const stat = statOf(given);
    if (!stat || folders.isPassedOver(basename(given))) return;
    if (basename(dirname(given)) === 'bin' && !folders.isSystemPath(given)) this.#addPython(dirname(dirname(given)));
    const path = realpathSync(given), [dir, name] = NODE_PACKAGE.exec(path) ?? [];
    if (dir && !this.#studyDir.startsWith(dir)) return this.#addNodePackage(dir, name);
    if (folders.isSystemPath(path) || (!isNamed && this.#apart.has(path)) || !this.#isNew(path)) return;
    if (basename(dirname(path)) === 'site-packages') this.#record(`package ${basename(path)}`, hashTree(path));
    else if (stat.isDirectory()) this.#addFolder(path);
    else if (stat.isFile()) this.#addFile(path, stat, isNamed);
  }

  /** The scripts and programs that the commands name. */
  start(paths: string[]): void {
    for (const path of paths.filter(existsSync)) this.#pinned.add(realpathSync(path));
    for (const path of paths) this.add(path);
  }

  /** The words of a command, or the value of a variable. */
  addText(text: string): void {
    this.#unread.push({ text });
  }

  searchIn(dir: string): void {
    this.#searched.add(resolve(this.#studyDir, dir));
  }

  /** A folder's entries by name. Code and JSON are also found without their ending, as an import names them. */
  #entriesOf(dir: string): Map<string, string[]> {
    if (this.#listings.has(dir)) return this.#listings.get(dir)!;
    const entries = new Map<string, string[]>();
    for (const name of folders.namesIn(dir)) {
      const isModule = CODE.test(name) || name.endsWith('.json');
      for (const key of isModule ? [name, name.replace(/(?<=.)\..*/, ''), parse(name).name] : [name]) {
        entries.set(key, [...entries.get(key) ?? [], name]);
      }
    }
    return this.#listings.set(dir, entries).get(dir)!;
  }

  /** Tells whether the name leads to anything from that folder. */
  #addFrom(dir: string, name: string): boolean {
    if (name.includes('/') && !/^\.\.?\//.test(name) && !this.#entriesOf(dir).has(name.split('/')[0])) return false;
    const path = join(dir, name), entries = this.#entriesOf(dirname(path)), last = basename(path);
    // TypeScript imports x.ts as x.js.
    const found = entries.get(last) ??
      (/\.[cm]?js$/.test(last) && name.includes('/') ? entries.get(parse(last).name) : []) ?? [];
    for (const one of found) {
      this.add(join(dirname(path), one), one === last || !this.#apart.has(join(dirname(path), one)));
    }
    return found.length > 0;
  }

  #follow({ names, endings, listsFolders }: Mentions, path?: string): void {
    const own = path ? dirname(path) : this.#studyDir, near = [...new Set([own, this.#studyDir])];
    const climbs = ['..', '../', '/..'].some((name) => names.has(name));
    const around = [...near, ...folders.projectFolders(own), ...climbs ? [dirname(own)] : [], ...this.#searched];
    const searched = [...new Set(around.flatMap((dir) => [dir, join(dir, 'src'), join(dir, 'lib')]))]
      .filter((dir) => this.#entriesOf(dir).size);
    for (const name of names) {
      if (/^[./]*$/.test(name)) continue;
      if (isAbsolute(name) && statOf(name)?.isDirectory() === false) {
        this.add(name);
        continue;
      }
      if (isAbsolute(name) && path?.endsWith('.py') && name.split('/').length > 3) this.searchIn(name);
      // What follows a variable or an alias such as @/ may start from any folder.
      const rest = name.replace(/^[@~]?\//, ''), isRelative = /^\.\.?\//.test(rest);
      const places = isRelative ? near : searched;
      if (places.filter((dir) => this.#addFrom(dir, rest)).length) continue;
      // It may be the start of a longer name, or a module with dots.
      const start = rest.includes('/') ? dirname(rest) : path ? '' : rest.split('.')[0];
      if (/\w/.test(start) && !extname(rest.includes('/') ? rest : '')) {
        places.forEach((dir) => this.#addFrom(dir, start));
      }
      if (!isRelative) this.#addFromNodeModules(own, rest);
    }
    for (const dir of near) {
      const fits = (name: string): boolean =>
        endings.has(extname(name)) || (listsFolders && dir === own && CODE.test(name));
      for (const name of folders.namesIn(dir).filter(fits)) this.add(join(dir, name), false);
    }
  }

  /** A shell finds its programs on PATH, and a package script also among the installed packages. */
  #addPrograms(text: string): void {
    for (const word of new Set(text.match(/(?<=(^|[;&|(`"]|\bexec|\bnpx|\bthen|\bdo) *)[a-z][\w.-]*/gm))) {
      const bins = [...this.#searched].map((dir) => join(dir, 'node_modules/.bin', word));
      const found = [...bins, which.sync(word, { nothrow: true })].find((path) => path && existsSync(path));
      if (found) this.add(found);
    }
  }

  finish(): Loads {
    for (let next; (next = this.#unread.pop());) {
      const { text, path } = next, mentions = mentionsIn(text, path);
      this.writesFiles ||= mentions.writesFiles;
      if (!path || /sh$|package\.json$/.test(path) || /^#!.*sh\b/.test(text)) this.#addPrograms(text);
      this.#follow(mentions, path);
    }
    const joined = (all: string[]): string => all.length > 1 ? sha256(all.sort().join()) : all[0];
    return Object.fromEntries([...this.#found].map(([name, all]) => [name, joined([...all])]));
  }
}
