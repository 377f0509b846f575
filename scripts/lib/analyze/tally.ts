import type { ArmAudit } from '../records/audit.ts';
import { type Grade, type GradesRecord, type Outcome, OUTCOMES, scoreOf } from '../records/grades.ts';
import type { Plan } from '../records/plan.ts';
import type { Report } from '../records/report.ts';
import { Roster } from '../records/trial-index.ts';
import type { Note } from '../records/rows.ts';
import { addSpend, type Spend, tokensOf } from '../records/spend.ts';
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
  readonly roster: Roster;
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
  readonly reasons = new Map<Outcome, string>();
  conflicts = 0;
  judging?: Spend;
  readonly #outcomes: Uint8Array;

  constructor(plan: Plan) {
    this.plan = plan;
    this.roster = new Roster(plan);
    [this.scores, this.tokens, this.seconds] = [0, 0, 0].map(() => new Scores(this.roster));
    this.parsed = new Uint8Array(this.roster.size);
    this.#outcomes = new Uint8Array(this.roster.size).fill(CODES.get('missing')!);
    this.arms = plan.arms.map(() => ({ spend: {}, spendByStratum: new Map(), models: new Set(), crashes: 0 }));
  }

  outcome = (trial: number): Outcome => OUTCOMES[this.#outcomes[trial]];

  /** The trial of the same case and repeat that a loop's trial started from. */
  startOf(trial: number): number | undefined {
    const arm = this.roster.armAt(trial), { loop } = this.plan.arms[arm];
    return loop && trial - arm + this.plan.arms.findIndex(({ name }) => name === loop.from);
  }

  add(record: GradesRecord, place: () => string): void {
    if (record.type === 'note') return void this.notes.push(record);
    if (record.type === 'judging') return void (this.judging = record.spend);
    const trial = this.roster.admit(record, place);
    this.roster.settle(trial);
    this.#outcomes[trial] = CODES.get(record.outcome)!;
    this.scores.values[trial] = scoreOf(record);
    this.#charge(trial, record);
    this.#observe(trial, record);
  }

  #charge(trial: number, { spend, models, diagnostics }: Grade): void {
    const arm = this.arms[this.roster.armAt(trial)], { stratum } = this.plan.cases[this.roster.caseAt(trial)];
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
    if (grade.conflict) this.conflicts++;
    if (grade.toolCrashed) this.arms[this.roster.armAt(trial)].crashes++;
    if (grade.audit) {
      const arm = this.arms[this.roster.armAt(trial)];
      arm.audit = addAudit(arm.audit, grade.audit, grade);
    }
    if (grade.parsed !== undefined) this.parsed[trial] = grade.parsed ? PARSED.yes : PARSED.no;
    if (detail && Number.isNaN(this.scores.values[trial]) && !this.reasons.has(outcome)) {
      this.reasons.set(outcome, detail);
    }
    if (loop) {
      const start = this.startOf(trial) ?? trial;
      this.parsed[start] ||= loop.parsedBefore ? PARSED.yes : PARSED.no;
      if (loop.changed) this.revised.set(trial, loop.codes);
    }
    if (!near) return;
    if (near.cited) this.nearTrials.push(trial);
    if (this.nearMisses.count++ >= NEAR_MISSES_LISTED) return;
    const key = this.plan.cases[this.roster.caseAt(trial)].key.answer ?? '';
    this.nearMisses.rows.push({ ...this.roster.idAt(trial), answer: near.answer, key });
  }

  /** Sets aside the rows of cases that come after the stopping point. Their spend still counts. */
  setAside(cases: number[]): void {
    for (const kase of cases) {
      const [from, to] = [this.roster.at(kase, 0, 0), this.roster.at(kase + 1, 0, 0)];
      this.#outcomes.fill(CODES.get('unneeded')!, from, to);
      this.scores.values.fill(NaN, from, to);
    }
  }
}
