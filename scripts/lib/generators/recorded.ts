import { closeSync, openSync, readSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { readRecorded } from './recorded-file.ts';
import { scratchDir } from '../host/scratch.ts';
import { fromAdapter } from './command.ts';
import type { OpenGenerator } from './types.ts';

export const open: OpenGenerator<'recorded'> = ({ file }, site, arm) => {
  // The reader goes by a file's name, which a blob lacks.
  const dir = scratchDir(), named = join(dir, basename(file));
  symlinkSync(resolve(site.blobs.path(site.design.pins.sources[file], file)), named);

  // Replies wait on disk, since they may be far larger than memory.
  const spool = openSync(join(dir, '.spool'), 'w+');
  const positions = new Map<string, number>(), ends = [0];
  const keyOf = (id: string, repeat: number, round: number): string => `${repeat} ${round} ${id}`;
  for (const saved of readRecorded(named)) {
    if (saved.arm !== arm.name) continue;
    const bytes = Buffer.from(JSON.stringify(saved.reply));
    writeFileSync(spool, bytes);
    positions.set(
      keyOf(saved.case, saved.repeat, arm.loop ? saved.round ?? 1 : 0),
      ends.push(ends.at(-1)! + bytes.length) - 1,
    );
  }

  return {
    // deno-lint-ignore require-await
    async generate({ task, repeat, round }) {
      const at = positions.get(keyOf(task.id, repeat, round));
      if (at === undefined) return null;
      const bytes = Buffer.allocUnsafe(ends[at] - ends[at - 1]);
      readSync(spool, bytes, 0, bytes.length, ends[at - 1]);
      return fromAdapter(JSON.parse(bytes.toString()));
    },
    replays: true,
    close: () => closeSync(spool),
  };
};
