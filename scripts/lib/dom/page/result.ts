// The record of the current job. No answer can reach it.
import type { JobResult } from '../protocol.ts';

export const result: JobResult = { snapshots: [] };

/** QuickJS replaces this, because its guards hide the text of some exceptions. */
export const exceptions = { printable: (error: unknown): unknown => error };

export function describe(error: unknown): string {
  const printable = exceptions.printable(error);
  try {
    return `${printable}`.slice(0, 300);
  } catch {
    return 'an exception';
  }
}

export function fail(error: unknown): void {
  result.error ??= { at: result.snapshots.length, message: describe(error) };
}
