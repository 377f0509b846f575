import type { ArmAudit } from '../records/audit.ts';
import { type Grade, type GradesRecord, isUnscored, type Outcome, OUTCOMES, scoreOf } from '../records/grades.ts';
import type { Plan } from '../records/plan.ts';
import type { Report } from '../records/report.ts';
import type { Note } from '../records/rows.ts';
import { addSpend, type Spend, tokensOf } from '../records/spend.ts';
import { TrialIndex } from '../records/trial-index.ts';
import { clip } from '../words.ts';
import { addAudit } from './audit.ts';
import { Scores } from './scores.ts';

const NEAR_MISSES_LISTED = 200;
const CODES = new Map(OUTCOMES.map((outcome, code) => [outcome, code]));

/** Whether a trial's answer parsed, where that is known. */
export const PARSED = { unknown: 0, no: 1, yes: 2 } as const;

export interface ArmTally {
  spend: Spend;
  spendByStratum: Map<string, Spend>;
  models: Set<string>;
  crashes: number;
  diagnostics?: Map<string, number>;
  audit?: ArmAudit;
}

/** All that the report needs of the grades, in a few bytes for each row. */
export class Tally {
  readonly plan: Plan;
  readonly trialIndex: TrialIndex;
  readonly scores: Scores;
  readonly tokens: Scores;
  readonly seconds: Scores;
  readonly parsed: Uint8Array;
  readonly arms: ArmTally[];
  readonly malformed = new Set<number>();
  /** The near misses that would count as correct. */
  readonly nearTrials: number[] = [];
  readonly nearMisses: Report['nearMisses'] = { count: 0, rows: [] };
  /** For each answer that a loop changed, the diagnostic codes shown before. */
  readonly revised = new Map<number, string[]>();
  readonly notes: Note[] = [];
  /** The first reason given for each kind of unscored row. */
  readonly reasons: Partial<Record<Outcome, string>> = {};
  /** The rows that were graded by another method than the planned one. */
  unplanned?: { used: string; rows: number };
  readonly flakyTests = new Set<string>();
  reused = 0;
  conflicts = 0;
  endedProcesses = 0;
  judging?: Spend;
  readonly #outcomes: Uint8Array;

  constructor(plan: Plan) {
    this.plan = plan;
    this.trialIndex = new TrialIndex(plan);
    [this.scores, this.tokens, this.seconds] = [0, 0, 0].map(() => new Scores(this.trialIndex));
    this.parsed = new Uint8Array(this.trialIndex.size);
    this.#outcomes = new Uint8Array(this.trialIndex.size).fill(CODES.get('missing')!);
    this.arms = plan.arms.map(() => ({ spend: {}, spendByStratum: new Map(), models: new Set(), crashes: 0 }));
  }

  outcome = (trial: number): Outcome => OUTCOMES[this.#outcomes[trial]];

  /** The trial of the same case and repeat that a loop's trial started from. */
  startOf(trial: number): number | undefined {
    const arm = this.trialIndex.armAt(trial), { loop } = this.plan.arms[arm];
    return loop && trial - arm + this.plan.arms.findIndex(({ name }) => name === loop.from);
  }

  add(record: GradesRecord, place: () => string): void {
    if (record.type === 'note') return void this.notes.push(record);
    if (record.type === 'judging') return void (this.judging = record.spend);
    const trial = this.trialIndex.admit(record, place);
    this.trialIndex.settle(trial);
    this.#outcomes[trial] = CODES.get(record.outcome)!;
    this.scores.values[trial] = scoreOf(record);
    this.#charge(trial, record);
    this.#observe(trial, record);
  }

  #charge(trial: number, { spend, models, diagnostics }: Grade): void {
    const arm = this.arms[this.trialIndex.armAt(trial)], { stratum } = this.plan.cases[this.trialIndex.caseAt(trial)];
    addSpend(arm.spend, spend);
    if (stratum !== undefined) arm.spendByStratum.set(stratum, addSpend(arm.spendByStratum.get(stratum) ?? {}, spend));
    if (spend?.inputTokens !== undefined && spend.outputTokens !== undefined) {
      this.tokens.values[trial] = tokensOf(spend);
    }
    if (spend?.ms !== undefined) this.seconds.values[trial] = spend.ms / 1000;
    models?.forEach((model) => arm.models.add(model));
    if (!diagnostics) return;
    const counts = arm.diagnostics ??= new Map();
    for (const [name, count] of Object.entries(diagnostics)) counts.set(name, (counts.get(name) ?? 0) + count);
  }

  #observe(trial: number, grade: Grade): void {
    const { outcome, detail, near, loop } = grade;
    if (grade.malformed) this.malformed.add(trial);
    if (grade.reused) this.reused++;
    if (grade.conflict) this.conflicts++;
    if (grade.endedProcesses) this.endedProcesses++;
    grade.flaky?.forEach((name) => this.flakyTests.add(name));
    if (grade.toolCrashed) this.arms[this.trialIndex.armAt(trial)].crashes++;
    if (grade.audit) {
      const arm = this.arms[this.trialIndex.armAt(trial)];
      arm.audit = addAudit(arm.audit, grade.audit, grade);
    }
    if (grade.parsed !== undefined) this.parsed[trial] = grade.parsed ? PARSED.yes : PARSED.no;
    if (detail && isUnscored(outcome)) this.reasons[outcome] ??= clip(detail.replace(/\s+/g, ' '), 300);
    const used = grade.method ?? (grade.results && Object.values(grade.results).find(({ method }) => method)?.method);
    if (used) this.unplanned = { used, rows: (this.unplanned?.rows ?? 0) + 1 };
    if (loop) {
      const start = this.startOf(trial) ?? trial;
      this.parsed[start] ||= loop.parsedBefore ? PARSED.yes : PARSED.no;
      if (loop.changed) this.revised.set(trial, loop.codes);
    }
    if (!near) return;
    if (near.cited) this.nearTrials.push(trial);
    if (this.nearMisses.count++ >= NEAR_MISSES_LISTED) return;
    const key = this.plan.cases[this.trialIndex.caseAt(trial)].key.answer ?? '';
    this.nearMisses.rows.push({ ...this.trialIndex.idAt(trial), answer: near.answer, key });
  }

  /** Sets aside the rows of cases that come after the stopping point. Their spend still counts. */
  setAside(cases: number[]): void {
    for (const kase of cases) {
      const [from, to] = [this.trialIndex.at(kase, 0, 0), this.trialIndex.at(kase + 1, 0, 0)];
      this.#outcomes.fill(CODES.get('unneeded')!, from, to);
      this.scores.values.fill(NaN, from, to);
    }
  }
}
