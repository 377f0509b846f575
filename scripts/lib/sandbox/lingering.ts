// The processes that an agent leaves running, such as a server. They end with its sandbox, and the checks never see them.
import { join } from 'node:path';
import { clip } from '../words.ts';
import type { SandboxSession } from './sandbox.ts';
import { readPlain } from './workspace/files.ts';

const LIST = '.lingering';

/** Runs the command, and then writes a line for each process other than the sandbox's first and this shell's own. */
const SCRIPT = `list=$1; shift; "$@"; code=$?
for process in /proc/[0-9]*; do
  case \${process#/proc/} in 1|$$|$PPID) ;; *) tr '\\0\\n' '  ' < $process/cmdline; echo ;; esac
done > "$list" 2> /dev/null
exit $code`;

/** The command, wrapped so that `lingeringIn` can tell what it left running. */
export const notingLingering = ({ isConfined, inside }: SandboxSession, argv: string[]): string[] =>
  isConfined ? ['/bin/sh', '-c', SCRIPT, 'sh', join(inside.home, LIST), ...argv] : argv;

export function lingeringIn({ home, scrub }: SandboxSession): string[] | undefined {
  const lines = readPlain(home, LIST, 2 ** 20)?.toString().split('\n').map((line) => line.trim()).filter(Boolean);
  return lines?.length ? lines.slice(0, 10).map((line) => clip(scrub(line), 200)) : undefined;
}
