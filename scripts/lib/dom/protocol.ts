// What passes between the grader and an engine.
import type { Feedback } from './feedback.ts';
import type { Step } from './task.ts';

export type Language = 'hyperscript' | 'javascript';
export type EngineName = 'linkedom' | 'chromium';
export type PageSetup = { language: Language; clock: number; script?: string };

export type ScenarioJob = { html: string; on: string; answer: string; seed: number; steps: Step[] };
/** `load` does nothing but prepare the page, which shows whether the user's script loads. */
export type Job = ScenarioJob | { validate: string } | { load: true };

/** One node of the page, in document order. */
export type SnapshotNode =
  | [depth: number, text: string]
  | [depth: number, tag: string, attributes: Record<string, string>, state: Record<string, string | boolean>];
export type Snapshot = { nodes: SnapshotNode[]; notes: string[] };
/** Starts a style that only a browser can interpret. */
export const UNINTERPRETED = '\u2047';

export type JobResult = {
  /** JSON of a `Snapshot` after loading, after each step, and twice later. The last is absent if timers never stop. */
  snapshots: string[];
  feedback?: Feedback;
  /** The first error, and how many snapshots had been taken by then. */
  error?: { at: number; message: string };
  /** The code passed Chromium's limit of time or memory. The model reports its own limits as `unsupported`. */
  exceeded?: boolean;
  /** The first thing used that the engine cannot run faithfully. If it is set, nothing else here counts. */
  unsupported?: string;
  usedRandom?: boolean;
  /** Why the user's own script could not be loaded. */
  scriptError?: string;
};

export type Engine = { run(job: Job): Promise<JobResult>; close(): Promise<void> };

/** One wording for every limit, because which of them endless code meets first can depend on the machine. */
export const OVER_MODEL_LIMITS = 'more time, stack or memory than the sandbox allows';
export const unsupportedResult = (feature: string): JobResult => ({ snapshots: [], unsupported: feature });
