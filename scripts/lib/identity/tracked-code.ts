// A script outside the study may load any code of its repository, however it comes by the names.
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { git } from '../host/git.ts';
import { statOf } from '../host/pinner.ts';
import { canonical, hashFile, sha256 } from '../records/canonical.ts';
import { CODE } from './mentions.ts';

/** One hash of the code that git tracks along with a script, as it is now, less the study's own. */
export async function trackedCodeHash(script: string, studyDir: string): Promise<string | undefined> {
  const path = realpathSync(script), study = `${realpathSync(studyDir)}/`;
  const top = await git(dirname(path), ['rev-parse', '--show-toplevel']).catch(() => undefined);
  const names = top && !path.startsWith(study) ? (await git(top, ['ls-files', '-z'])).split('\0') : [];
  if (!names.some((name) => join(top!, name) === path)) return undefined;
  const code = names.filter((name) =>
    CODE.test(name) && !join(top!, name).startsWith(study) && statOf(join(top!, name))?.isFile()
  );
  return sha256(canonical(code.map((name) => [name, hashFile(join(top!, name))])));
}
