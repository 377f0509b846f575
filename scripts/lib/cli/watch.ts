// Running with someone watching: a progress line, and a clean stop on Ctrl-C.
import process from 'node:process';
import { EXIT } from '../errors.ts';
import type { RunOptions } from '../run/run.ts';
import { duration, grouped } from '../words.ts';
import type { Terminal } from './command.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const REDRAW_MS = 100;
/** npm passes a terminal's Ctrl-C on, so one press can arrive twice. */
const ECHO_MS = 300;

function progressLine({ io: { stderr } }: Terminal): RunOptions['progress'] {
  if (!stderr.isTTY) return undefined;
  const started = performance.now();
  let drawn = -Infinity, rows = 0;
  return (done, total) => {
    const now = performance.now();
    rows++;
    if (now - drawn < REDRAW_MS) return;
    drawn = now;
    const left = duration((total - done) * (now - started) / rows / 1000);
    stderr.write(
      `\r\x1b[K${grouped(done)} of ${grouped(total)} rows (${Math.floor(100 * done / total)}%), ETA ${left}`,
    );
  };
}

export async function watched<T>(
  terminal: Terminal,
  work: (options: RunOptions & { signal: AbortSignal }) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  let pressed = 0;
  function onSignal(): void {
    if (!stop.signal.aborted) {
      terminal.say('Stopping once the calls in flight are saved. Press Ctrl-C again to abandon them.');
      pressed = performance.now();
      return stop.abort();
    }
    if (performance.now() - pressed < ECHO_MS) return;
    terminal.say('Stopped. Run the same command again to go on.');
    process.exit(EXIT.incomplete);
  }
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    return await work({ signal: stop.signal, say: terminal.say, progress: progressLine(terminal) });
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
    if (terminal.io.stderr.isTTY) terminal.io.stderr.write('\r\x1b[K');
  }
}
