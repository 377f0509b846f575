// What the readers of the report formats have in common.

export type Status = 'passed' | 'failed' | 'skipped';

/** A test as a report gives it. Its path holds its file, its suites and its own name, as far as they are known. */
export interface Entry {
  path: string[];
  status: Status;
  output?: string;
}

/** A report that stops short is a failure, since the tests that it leaves out might have been. */
export const unfinished = (why: string): Entry => ({ path: ['(unfinished report)'], status: 'failed', output: why });
