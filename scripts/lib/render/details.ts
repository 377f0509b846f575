// What the views show of single cases and rows.
import type { Grade, Outcome } from '../records/grades.ts';
import type { Case, Plan } from '../records/plan.ts';
import type { Row } from '../records/rows.ts';

export interface GradedTrial {
  /** Its number in the TrialIndex. */
  at: number;
  kase: Case;
  outcome: Outcome;
  grade: Grade;
  row?: Row;
}

/** A labelled text: a variable, a key, a tool's output, a step of a transcript or a changed file. */
export interface Passage {
  label: string;
  text: string;
}

/** The parts of a row that may be long, and so may be clipped. */
export interface RowTexts {
  answer?: string;
  evidence?: string;
  extracted?: string;
  detail?: string;
  /** What the checks printed. */
  output?: string;
  findings?: Passage[];
  rounds?: { answer: string; ok: boolean; shown: boolean; diagnostics: Passage[] }[];
  context?: Passage[];
  transcript?: Passage[];
  changes?: Passage[];
}

export interface RowDetail extends RowTexts {
  outcome: Outcome;
  score?: number;
  near: boolean;
  tokens?: number;
  ms?: number;
  clipped: boolean;
}

export interface CaseDetail {
  /** Its position in the plan. */
  at: number;
  /** For each arm, its mean score minus the baseline's. NaN if either has none. */
  differences: number[];
  gained: boolean;
  lost: boolean;
  unscored: boolean;
  about: Passage[];
  /** By repeat, then by arm. */
  rows: RowDetail[];
}

export interface Details {
  plan: Plan;
  rowsHash: string;
  /** The cases that moved come first. */
  cases: CaseDetail[];
  /** How many rows and cases had a text clipped. */
  clipped: number;
}

/** What one page may hold. docs/reports.md states these. */
export const PAGE = { rows: 40_000, characters: 8_000_000, rowCharacters: 60_000 } as const;
