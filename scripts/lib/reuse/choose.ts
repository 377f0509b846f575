// Chooses the rows that a plan takes over from earlier runs.
import { messageOf, UserError } from '../errors.ts';
import { isServed } from '../generators/generator.ts';
import { changedLoads, joinLoads } from '../identity/changed-loads.ts';
import { gradingKey } from '../identity/requests.ts';
import { canonical } from '../records/canonical.ts';
import type { RunFolder } from '../records/folder.ts';
import type { Frozen, Plan } from '../records/plan.ts';
import { TrialIndex } from '../records/trial-index.ts';
import { type Match, Matcher } from './match.ts';
import { HAS, readSource, type Source } from './source.ts';

export interface Taking extends Source {
  /** For each trial of the source that is taken, the trial that it becomes. */
  trials: Map<number, number>;
  /** Whether the source was graded as the new plan would be, and the trials for which that holds of their case too. */
  isGradedAlike: boolean;
  gradedAlike: Set<number>;
}

export interface Choice {
  takings: Taking[];
  /** How many trials have their result, and how many of those come without the other arms of their pair. */
  rows: number;
  singles: number;
  /** The mean cost of a row in the latest run that knows it. */
  rowCost?: number;
}

export class Chooser {
  readonly choice: Choice = { takings: [], rows: 0, singles: 0 };
  readonly #plan: Plan;
  readonly #studyDir: string;
  readonly #index: TrialIndex;
  readonly #matcher: Matcher;
  readonly #isTaken: Uint8Array;
  /** A later run holds copies of an earlier one's rows. So equal requests of one repeat all come from one run. */
  readonly #suppliers = new Map<string, string>();

  constructor(plan: Plan, studyDir: string) {
    this.#plan = plan;
    this.#studyDir = studyDir;
    this.#index = new TrialIndex(plan);
    this.#matcher = new Matcher(plan, studyDir);
    this.#isTaken = new Uint8Array(this.#index.size);
  }

  #takePair(taking: Taking, { kase, oldCase, arms, requests }: Match, repeat: number, singleArms: boolean): void {
    const plan = this.#plan, old = taking.frozen.plan, first = this.#index.at(kase, 0, repeat);
    const supply = `${repeat} ${requests.join()}`, isBegun = arms.some((_, at) => this.#isTaken[first + at]);
    if (!singleArms && (isBegun || (this.#suppliers.get(supply) ?? taking.folder.dir) !== taking.folder.dir)) return;
    const isSameCase = taking.isGradedAlike && canonical(plan.cases[kase]) === canonical(old.cases[oldCase]);
    const withResult = new Set<string>();
    for (const [at, oldArm] of arms.entries()) {
      const from = taking.index.at(oldCase, oldArm, repeat), { name, loop, engineScript } = plan.arms[at];
      if (oldArm < 0 || !taking.has[from] || this.#isTaken[first + at] || (loop && !withResult.has(loop.from))) {
        continue;
      }
      const isAlike = isSameCase && engineScript === old.arms[oldArm].engineScript;
      if (taking.needsItsGrade.has(from) && !isAlike) continue;
      if (isAlike) taking.gradedAlike.add(from);
      if (taking.has[from] === HAS.result) withResult.add(name);
      taking.trials.set(from, first + at);
      this.#isTaken[first + at] = 1;
      this.#suppliers.set(supply, taking.folder.dir);
    }
    this.choice.rows += withResult.size;
    if (isBegun || arms.includes(-1)) this.choice.singles += withResult.size;
  }

  /** Takes what is still lacking from one run. */
  async takeFrom(folder: RunFolder, frozen: Frozen, singleArms: boolean): Promise<void> {
    const plan = this.#plan, old = frozen.plan, matches = this.#matcher.match(folder, old, singleArms);
    const isGradedAlike = gradingKey(old) === gradingKey(plan) &&
      !changedLoads(folder, joinLoads(old.loads?.graders), joinLoads(plan.loads?.graders), this.#studyDir).length;
    const repeats = [...Array(Math.min(plan.repeats, old.repeats)).keys()];
    const isLacking = ({ kase, arms }: Match): boolean =>
      repeats.some((repeat) => arms.some((_, at) => !this.#isTaken[this.#index.at(kase, at, repeat)]));
    // The latest run is read in any case, for what a row costs.
    if (this.choice.takings.length && !matches.some(isLacking)) return;
    const taking = {
      ...await readSource(folder, frozen, plan),
      trials: new Map(),
      isGradedAlike,
      gradedAlike: new Set<number>(),
    };
    for (const match of matches) for (const repeat of repeats) this.#takePair(taking, match, repeat, singleArms);
    this.choice.rowCost ??= taking.rowCost;
    this.choice.takings.push(taking);
  }

  get isComplete(): boolean {
    return this.choice.rows === this.#index.size;
  }
}

export interface ReuseOptions {
  studyDir: string;
  /** The latest first. */
  earlier: RunFolder[];
  /** The run that `--reuse` names. */
  named?: RunFolder;
  say(text: string): void;
}

export async function chooseRows(plan: Plan, { studyDir, earlier, named, say }: ReuseOptions): Promise<Choice> {
  const chooser = new Chooser(plan, studyDir);
  // The user's own choice is read first, so that a fault in it is an error.
  if (named) await chooser.takeFrom(named, named.readPlan(), false);
  // Nothing tells whether an outside agent is the same as before.
  for (const folder of isServed(plan.arms[0]) ? [] : earlier) {
    if (chooser.isComplete) break;
    try {
      const frozen = folder.readPlan();
      if (!frozen.plan.smoke && !frozen.plan.imported) await chooser.takeFrom(folder, frozen, false);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      say(`No row is reused from ${folder.dir}: ${messageOf(error).split('; ')[0]}.`);
    }
  }
  if (named && !chooser.isComplete) await chooser.takeFrom(named, named.readPlan(), true);
  return chooser.choice;
}
