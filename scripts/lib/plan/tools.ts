// The tools under test: found or built, then pinned with their version.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import process from 'node:process';
import { badInput } from '../errors.ts';
import { withoutGitVariables } from '../host/git.ts';
import { withLock } from '../host/lock.ts';
import { pinLocated, pinProgram, recordVersion } from '../host/pin-command.ts';
import type { Pinner } from '../host/pinner.ts';
import { explain, runProcess } from '../host/process.ts';
import { buildCache } from '../host/programs.ts';
import { canonical, sha256 } from '../records/canonical.ts';
import { BUILT, isInnerPath } from '../records/plan.ts';
import { quoted, some } from '../words.ts';
import type { ToolSpec } from './schema.ts';

const BUILD_SECONDS = 3600;

async function step(command: string[], cwd: string, failure: string): Promise<string> {
  const env = withoutGitVariables(process.env);
  const finished = await runProcess(command, { cwd, env, timeoutSeconds: BUILD_SECONDS, maxBytes: 2 ** 28 });
  if (finished.exit !== 0) throw badInput(`${failure}: ${command.join(' ')} ${explain(finished)}`);
  return finished.stdout.trim();
}

/** A pull request's checkout has no local branches. If it is shallow too, the base branch has to be fetched. */
async function commitOf(revision: string, git: (...args: string[]) => Promise<string>): Promise<string> {
  const find = (name: string): Promise<string> => git('rev-parse', '--verify', '--end-of-options', `${name}^{commit}`);
  return await find(revision).catch((error) =>
    find(`origin/${revision}`).catch(async () => {
      const branch = revision.replace(/^origin\//, '');
      if (!/^\w[\w./-]*$/.test(branch) || await git('rev-parse', '--is-shallow-repository') !== 'true') throw error;
      await git(
        'fetch',
        '-q',
        '--depth=1',
        '--no-tags',
        'origin',
        `refs/heads/${branch}:refs/remotes/origin/${branch}`,
      );
      return find(`origin/${branch}`);
    })
  );
}

/** Builds once for each commit and command, in a clean checkout under the user's cache folder. */
async function build(spec: Exclude<ToolSpec, string>, studyDir: string, place: string, say: (text: string) => void) {
  const repo = resolve(studyDir, spec.repo ?? '.');
  const git = (...args: string[]): Promise<string> =>
    step(['git', '-C', repo, ...args], '.', `${place}: cannot find the revision ${quoted(spec.git!)}`);
  const commit = spec.git && await commitOf(spec.git, git);
  if (spec.git === 'HEAD') {
    const edited = await git('--no-optional-locks', 'diff', '--name-only', 'HEAD').catch(() => '');
    if (edited) say(`${spec.path} is built at HEAD, without your uncommitted changes to ${some(edited.split('\n'))}.`);
  }
  const key = sha256(canonical([commit, spec.build])).slice(0, 24), dir = join(buildCache(), key);
  if (existsSync(`${dir}.done`) && existsSync(dir)) return { key, commit };

  await withLock(`${dir}.flock`, dir, async () => {
    if (existsSync(`${dir}.done`) && existsSync(dir)) return;
    say(
      `Building ${spec.path}${commit ? ` at ${spec.git} (${commit.slice(0, 12)})` : ''}: ${
        [spec.build ?? 'a checkout'].flat().join(' ')
      }`,
    );
    for (const path of [`${dir}.done`, dir]) rmSync(path, { recursive: true, force: true });
    mkdirSync(dir);
    const failure = `${place}: the build failed`;
    if (commit) {
      await step(
        ['git', 'clone', '-q', '--shared', '--no-checkout', await git('rev-parse', '--show-toplevel'), '.'],
        dir,
        failure,
      );
      // A clone of a shallow repository has only its local branches.
      await step(['git', 'fetch', '-q', '--update-shallow', 'origin', commit], dir, failure);
      await step(['git', 'checkout', '-q', '--detach', commit], dir, failure);
      await step(['git', 'submodule', 'update', '-q', '--init', '--recursive'], dir, failure);
    }
    if (spec.build) await step(typeof spec.build === 'string' ? ['sh', '-c', spec.build] : spec.build, dir, failure);
    rmSync(join(dir, '.git'), { recursive: true, force: true });
    writeFileSync(`${dir}.done`, '');
  }, BUILD_SECONDS * 1000);
  return { key, commit };
}

/** Gives the tool's name among the pinned programs. */
export async function pinTool(
  pinner: Pinner,
  typed: ToolSpec,
  place: string,
  say: (text: string) => void,
): Promise<string> {
  const spec = typeof typed === 'string' ? { path: typed } : typed;
  let name: string;
  if (spec.git || spec.build) {
    const path = posix.normalize(spec.path);
    if (!isInnerPath(path)) throw badInput(`${place}: give the built tool's path from the top of its checkout`);
    const { key, commit } = await build(spec, pinner.dir, place, say);
    if (!existsSync(join(buildCache(), key, path))) {
      throw badInput(
        `${place}: the build did not make ${quoted(path)}; give the tool's path from the top of its checkout`,
      );
    }
    name = pinLocated(pinner, `${BUILT}${key}/${path}`, place);
    pinner.pins.programs[name].commit = commit;
  } else {
    name = pinProgram(pinner, spec.path, place);
  }
  if (spec.version !== false) await recordVersion(pinner, name, spec.version);
  return name;
}
