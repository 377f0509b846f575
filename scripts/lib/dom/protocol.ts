// What passes between the grader and an engine.
import type { Feedback, Step } from './task.ts';

export type Language = 'hyperscript' | 'javascript';
export type Setup = { language: Language; clock: number; script?: string };

export type Run = { html: string; on: string; answer: string; seed: number; steps: Step[] };
export type Job = Run | { validate: string };

/** One node of the page, in document order. A style that holds `UNSURE` is text that only a browser can interpret. */
export type Line =
  | [depth: number, text: string]
  | [depth: number, tag: string, attributes: Record<string, string>, state: Record<string, string | boolean>];
export type View = { lines: Line[]; notes: string[] };
export const UNSURE = '\u2047';

export type Result = {
  /** JSON of a `View` after loading, after each step, and twice later. The last is absent if timers never stop. */
  views: string[];
  feedback?: Feedback;
  /** The first error, and how many views had been taken by then. */
  error?: { at: number; message: string };
  /** A limit of time or memory that the code ran into. */
  exceeded?: string;
  /** The first browser feature used that the engine does not model. */
  unsupported?: string;
  /** Whether the code drew a random number. */
  random?: boolean;
  /** Why the user's own script could not be loaded. */
  broken?: string;
};

export type Engine = { run(job: Job): Promise<Result>; close(): Promise<void> };

/** One wording for every limit: which of them a runaway meets first can depend on the machine. */
export const EXCEEDED: Result = { views: [], exceeded: 'it did not finish within the limits of time and memory' };
