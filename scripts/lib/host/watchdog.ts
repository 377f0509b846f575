// Ends our children's process groups if we are killed, when none of our own code can run.
import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/** It keeps the last list that it was sent. Its input closes when we end, however that happens. */
const SCRIPT = 'while read -r line; do groups=$line; done; for group in $groups; do kill -9 -$group; done';

let watchdog: ChildProcess | undefined;

function start(): ChildProcess {
  const child = spawn('/bin/sh', ['-c', SCRIPT], { detached: true, stdio: ['pipe', 'ignore', 'ignore'], env: {} });
  child.on('error', () => {}).unref();
  (child.stdin as Socket).on('error', () => {}).unref();
  return child;
}

/** Replaces the list of groups to end. */
export function watchGroups(groups: Set<number>): void {
  (watchdog ??= start()).stdin!.write(`${[...groups].join(' ')}\n`);
}
