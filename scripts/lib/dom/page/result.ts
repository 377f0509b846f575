// The record of the job in hand. No answer can reach it.
import type { Result } from '../protocol.ts';

export const result: Result = { views: [] };

export function describe(error: unknown): string {
  try {
    return `${error}`.slice(0, 300);
  } catch {
    return 'an exception';
  }
}

export function fail(error: unknown): void {
  result.error ??= { at: result.views.length, message: describe(error) };
}
