// A script outside the study may load any file of its repository, so its own hash does not identify it.
import { realpathSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { canonical, hashFile, sha256 } from '../records/canonical.ts';
import { commandEnv } from './host.ts';
import { statOf } from './pinner.ts';
import { runProcess } from './process.ts';

/** One hash of the files that git tracks beside a program, as they are now, less studies' and runs' own. */
export async function workTreeHash(program: string, studyDir: string): Promise<string | undefined> {
  const path = realpathSync(program), options = { env: commandEnv({ env: [] }), timeoutSeconds: 60, maxBytes: 2 ** 28 };
  const top = await runProcess(['git', 'rev-parse', '--show-toplevel'], { ...options, cwd: dirname(path) });
  if (top.exit !== 0) return undefined;
  const cwd = top.stdout.trim(),
    names = (await runProcess(['git', 'ls-files', '-z'], { ...options, cwd })).stdout.split('\0');
  const nameOf = (inner: string): string => relative(cwd, inner).split(sep).join('/');
  if (!names.includes(nameOf(path))) return undefined;
  const apart = [nameOf(realpathSync(studyDir)), ...names.filter((name) => name.endsWith('/rows.jsonl')).map(dirname)];
  const own = names.filter((name) =>
    !apart.some((dir) => name.startsWith(`${dir}/`)) && statOf(join(cwd, name))?.isFile()
  );
  return sha256(canonical(own.map((name) => [name, hashFile(join(cwd, name))])));
}
