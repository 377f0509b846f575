import { tampered } from '../errors.ts';
import { unfenced } from '../generators/reply.ts';
import type { RunFolder } from '../records/folder.ts';
import type { Amendment, Grade } from '../records/grades.ts';
import { RESTORE } from '../records/parse.ts';
import { type Arm, type Case, type Frozen, type Plan, supports } from '../records/plan.ts';
import { describeTrial, hasFailed, type Row } from '../records/rows.ts';
import type { Spend } from '../records/spend.ts';
import { Site } from '../host/host.ts';
import { clip } from '../words.ts';
import type { Auditor } from './audit.ts';
import { classifier, looksCrashed } from './diagnostics.ts';
import { acceptedBy, containsAny, matchesAny } from '../graders/exact.ts';
import { openGrader } from '../graders/grader.ts';
import type { Grader, Verdict } from '../graders/types.ts';

/** The plan as an exploratory grading sees it. */
export function amend(plan: Plan, amendment?: Amendment): Plan {
  if (!amendment) return plan;
  const added = new Map<string, string[]>();
  for (const { case: id, alias } of amendment.aliases) added.set(id, [...added.get(id) ?? [], alias]);
  const cases = plan.cases.map((kase) =>
    added.has(kase.id)
      ? { ...kase, key: { ...kase.key, aliases: [...kase.key.aliases ?? [], ...added.get(kase.id)!] } }
      : kase
  );
  return { ...plan, cases, grader: amendment.grader ?? plan.grader, pins: amendment.pins ?? plan.pins };
}

/** Only a source of the case counts. A tool's output is never among them. */
const cites = ({ evidence = [] }: Row, { key }: Case): boolean =>
  !key.evidence || evidence.some((id) => key.evidence!.some(({ file }) => file === id.trim().replace(/^\.\//, '')));

export const usesTools = ({ generator, mcp }: Arm): boolean =>
  generator.type === 'agent' || Object.keys(mcp).length > 0;

/** Turns rows into grades: the rules that hold for every grader, around the one that the plan names. */
export class Marker {
  readonly #plan: Plan;
  readonly #folder: RunFolder;
  readonly #grader: Grader;
  readonly #arms: Map<string, Arm>;
  readonly #classify?: (output: string) => string[];
  #auditor?: Auditor;

  private constructor(plan: Plan, folder: RunFolder, grader: Grader) {
    this.#plan = plan;
    this.#folder = folder;
    this.#grader = grader;
    this.#arms = new Map(plan.arms.map((arm) => [arm.name, arm]));
    this.#classify = plan.diagnostics && classifier(plan.diagnostics);
  }

  /** With `offline`, nothing but the run folder is used and no call is made. */
  static async open(
    folder: RunFolder,
    frozen: Frozen,
    options: { amendment?: Amendment; offline?: boolean; rejudge?: boolean } = {},
  ): Promise<Marker> {
    const plan = amend(frozen.plan, options.amendment), { grader } = plan, { offline, rejudge } = options;
    const judge = grader.type === 'judge' ? grader.generator : undefined;
    const studyDir = offline ? undefined : folder.studyDir();
    // The tools under test may be long gone by now, so only the programs that the grader runs must be as pinned.
    const words = JSON.stringify(grader);
    const programs = Object.entries(plan.pins.programs).filter(([name]) =>
      words.includes(`${name}"`) || words.includes('tools.')
    );
    const design = { ...plan, pins: { ...plan.pins, programs: Object.fromEntries(programs) } };
    const site = (): Site => new Site(design, folder.blobs, studyDir, judge);
    const marker = new Marker(
      plan,
      folder,
      await openGrader(grader, { site, run: { folder, frozen, offline, rejudge } }),
    );
    if (plan.arms.some(usesTools)) {
      marker.#auditor = new (await import('./audit.ts')).Auditor(frozen.plan, folder.blobs);
    }
    return marker;
  }

  #begin(row: Row): Grade {
    const grade: Grade = { type: 'grade', case: row.case, arm: row.arm, repeat: row.repeat, outcome: 'error' };
    if (row.context && this.#classify && !hasFailed(row)) {
      const counts = new Map<string, number>();
      for (const name of row.context.flatMap(({ output }) => this.#classify!(this.#folder.blobs.text(output)))) {
        counts.set(name, (counts.get(name) ?? 0) + 1);
      }
      grade.diagnostics = Object.fromEntries(counts);
      grade.toolCrashed = row.context.some(({ exit, output }) => looksCrashed(exit, this.#folder.blobs.text(output))) ||
        undefined;
    }
    if (row.rounds?.length) {
      // The feedback that counts is what was shown on answers that the generator then changed.
      const codes = row.rounds.slice(0, -1).filter(({ shown }) => shown).flatMap(({ feedback }) =>
        feedback.diagnostics.map(({ code }) => code)
      );
      const changed = row.rounds.length > 1 &&
        (Boolean(row.changes) || unfenced(row.rounds[0].answer) !== unfenced(row.answer));
      grade.loop = { changed, parsedBefore: row.rounds[0].feedback.ok, codes: [...new Set(codes)].sort() };
      grade.parsed = row.rounds.at(-1)!.feedback.ok;
    }
    return grade;
  }

  #conclude(
    grade: Grade,
    { outcome, score, detail, extracted, conflict, parsed }: Verdict,
    row: Row,
    kase: Case,
  ): Grade {
    Object.assign(grade, { outcome, score, detail, extracted, conflict, parsed: parsed ?? grade.parsed });
    const { key } = kase, { type } = this.#plan.grader;
    if (outcome === 'ungradable') return grade;
    if (outcome === 'correct' || score) {
      if (!cites(row, kase)) {
        Object.assign(grade, { outcome: outcome === 'correct' ? 'uncited' : outcome, score: undefined });
      }
    } else if (key.stale && matchesAny(extracted ?? row.answer, key.stale)) grade.outcome = 'stale';
    else if (['exact', 'number', 'regex'].includes(type) && containsAny(row.answer, acceptedBy(key))) {
      grade.near = { answer: clip(row.answer, 200), cited: cites(row, kase) };
    }
    return grade;
  }

  grade(row: Row, kase: Case): Grade | Promise<Grade> {
    const grade = this.#begin(row), arm = this.#arms.get(row.arm)!, { ended } = row;
    if ((ended === 'unsupported') === supports(arm, kase)) {
      throw tampered(`rows.jsonl: ${describeTrial(row)} disagrees with the plan on what is unsupported; ${RESTORE}`);
    }
    if (hasFailed(row)) {
      return Object.assign(grade, { detail: row.error, malformed: ended === 'malformed' || undefined });
    }
    if (this.#auditor) grade.audit = this.#auditor.audit(row, kase, arm);
    if (ended) return Object.assign(grade, { outcome: ended as Grade['outcome'] });
    if (this.#plan.imported) {
      const { score } = row, outcome = score === undefined ? 'ungradable' : score === 1 ? 'correct' : 'wrong';
      return Object.assign(grade, { outcome, score: outcome === 'wrong' && score ? score : undefined });
    }
    if (!kase.key.checks && !row.answer.trim()) return Object.assign(grade, { outcome: 'empty' });
    const verdict = this.#grader.grade(row, kase, arm);
    return verdict instanceof Promise
      ? verdict.then((given) => this.#conclude(grade, given, row, kase))
      : this.#conclude(grade, verdict, row, kase);
  }

  /** Gives what a judge's calls used. */
  async close(): Promise<Spend | void> {
    return await this.#grader.close?.();
  }
}
