import type { RunFolder } from '../records/folder.ts';
import type { Arm, Case, Frozen } from '../records/plan.ts';
import type { Row } from '../records/rows.ts';
import type { GraderOf } from '../records/settings.ts';
import type { Spend } from '../records/spend.ts';
import type { Site } from '../host/host.ts';

export interface Verdict {
  outcome: 'correct' | 'wrong' | 'ungradable';
  /** Partial credit, from 0 to 1. */
  score?: number;
  detail?: string;
  extracted?: string;
  conflict?: true;
  parsed?: boolean;
  /** Whether the answer changed anything at all. */
  effect?: boolean;
}

export type Answer = Pick<Row, 'answer' | 'evidence' | 'changes' | 'context'>;

export interface Grader {
  /** `arm` is for choosing that arm's tools, and must not sway the verdict. */
  grade(given: Answer, kase: Case, arm?: Arm): Verdict | Promise<Verdict>;
  /** What is wrong with a case's key, found by trying it. */
  check?(kase: Case, arm?: Arm): Promise<string[]>;
  /** Gives what the grading used, if it made paid calls. */
  close?(): Promise<Spend | void>;
}

export interface GraderContext {
  /** Made on first use, since most graders run nothing. */
  site(): Site;
  /** The run being graded, in which a judge keeps its replies. With `offline` it only reads them. */
  run?: { folder: RunFolder; frozen: Frozen; offline?: boolean; rejudge?: boolean };
}

export type OpenGrader<T> = (spec: GraderOf<T>, context: GraderContext) => Grader | Promise<Grader>;
