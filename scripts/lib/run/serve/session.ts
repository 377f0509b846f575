// The protocol by which an outside agent answers a study: one-shot answers, then feedback, then final answers.
import { badInput, incomplete, messageOf, UserError } from '../../errors.ts';
import { readCited, unfenced } from '../../generators/reply.ts';
import { CallFailure } from '../../generators/types.ts';
import { LIMITS, mebibytes } from '../../limits.ts';
import { sha256 } from '../../records/canonical.ts';
import type { ContextRun, Feedback, Row } from '../../records/rows.ts';
import { meter } from '../../records/spend.ts';
import { gatherContext } from '../context.ts';
import type { Validator } from '../../validators/command.ts';
import type { Ledger } from '../row-log.ts';
import { openingMessages } from '../../generators/prompt.ts';
import type { Site } from '../../host/host.ts';
import { count, quoted, suggest } from '../../words.ts';
import type { Assignment, Assignments } from './assignments.ts';

const ISOLATION =
  'An outside agent answered through `serve`. Enforced: it was shown no key, verdict or arm name, got no ' +
  'feedback until every one-shot answer was locked, and could not change a locked answer. Not enforced: what else it ' +
  'could read or run, the study and run folders included, and that it kept one task from informing another.';

export class Desk {
  readonly #site: Site;
  readonly #ledger: Ledger;
  readonly #tasks: Assignments;
  readonly #validatorOf: (task: Assignment) => Promise<Validator>;

  constructor(site: Site, ledger: Ledger, tasks: Assignments, validatorOf: (task: Assignment) => Promise<Validator>) {
    this.#site = site;
    this.#ledger = ledger;
    this.#tasks = tasks;
    this.#validatorOf = validatorOf;
    if (!ledger.notes.length) ledger.note('limit', ISOLATION);
  }

  /** Makes one call, and logs it whether it is granted or refused. */
  async logged<T>(call: string, id: string | undefined, work: () => T | Promise<T>): Promise<T> {
    this.#ledger.note('log', `serve ${call}`, { call, task: id });
    try {
      return await work();
    } catch (error) {
      if (error instanceof UserError) this.#ledger.note('log', `refused: ${error.message}`);
      throw error;
    }
  }

  #find(id: string, answer = ''): Assignment {
    if (answer.length > LIMITS.outputBytes) {
      throw badInput(`the answer is over the limit of ${mebibytes(LIMITS.outputBytes)}`);
    }
    const task = this.#tasks.byId.get(id);
    if (!task) throw badInput(`there is no task ${quoted(id)}; ${suggest(id, [...this.#tasks.byId.keys()])}`);
    return task;
  }

  /** Context commands run once, when their task is first shown. */
  async #contextOf(task: Assignment): Promise<ContextRun[] | undefined> {
    if (task.context || !task.arm.context.length) return task.context;
    const { runs, error } = await gatherContext(this.#site, task.arm, task.task, (text) => this.#site.blobs.put(text));
    if (error) throw incomplete(`task ${quoted(task.id)} cannot be shown: ${error}`);
    this.#ledger.note('log', 'context gathered', { task: task.id, context: runs });
    return runs;
  }

  status(): { phase: 'one-shot' | 'feedback' | 'finished'; unanswered: number } {
    const { unlocked, unfinished } = this.#tasks;
    return { phase: unlocked ? 'one-shot' : unfinished ? 'feedback' : 'finished', unanswered: unlocked || unfinished };
  }

  async tasks(): Promise<object> {
    const { design, blobs } = this.#site, tasks = [];
    for (const task of this.#tasks.byId.values()) {
      const [prompt, system] = openingMessages(design, blobs, task.arm, task.task, await this.#contextOf(task))
        .reverse();
      const loop = task.loop && { roundsLeft: task.loop.loop!.maxRounds - task.shown.length, final: task.isFinal };
      tasks.push({
        id: task.id,
        system: system?.content,
        prompt: prompt.content,
        locked: task.locked?.answer,
        ...loop,
      });
    }
    return { ...this.status(), tasks };
  }

  #reply(text: string): Pick<Row, 'answer' | 'evidence'> {
    const masked = this.#site.mask(text);
    return this.#site.design.cite ? readCited(masked) : { answer: masked };
  }

  async submit(id: string, answer: string): Promise<object> {
    const task = this.#find(id, answer), context = await this.#contextOf(task);
    if (task.locked) throw badInput(`the one-shot answer to ${quoted(id)} is locked and cannot change`);
    const spend = { ...(answer && meter()), contextCalls: context?.length };
    const blobs = context?.map(({ output }) => output);
    this.#ledger.record({ type: 'row', ...task.trial, ...this.#reply(answer), context, blobs, spend });
    return { task: id, locked: sha256(task.locked!.answer), ...this.status() };
  }

  #revisable(id: string, answer?: string): Assignment {
    const task = this.#find(id, answer), { unlocked } = this.#tasks;
    if (!task.loop) throw badInput(`task ${quoted(id)} has no feedback; its one-shot answer is final`);
    if (unlocked) {
      throw badInput(
        `${
          count(unlocked, 'one-shot answer is', 'one-shot answers are')
        } not locked yet; submit the rest, or give them up with lock`,
      );
    }
    if (task.isFinal) throw badInput(`the final answer to ${quoted(id)} is locked and cannot change`);
    return task;
  }

  /** The validator's own failure could quote anything, so it goes to the log and not to the agent. */
  async #validate(task: Assignment, answer: string): Promise<Feedback> {
    await this.#ledger.synced();
    try {
      return task.shown.find((round) => round.answer === answer)?.feedback ??
        await (await this.#validatorOf(task)).validate({ answer }, task.task);
    } catch (error) {
      if (!(error instanceof CallFailure)) throw error;
      this.#ledger.note('log', messageOf(error));
      throw incomplete("the validator failed; the reason is in the run's rows.jsonl");
    }
  }

  async feedback(id: string, candidate?: string): Promise<object> {
    const task = this.#revisable(id, candidate), { maxRounds } = task.loop!.loop!;
    if (task.shown.length >= maxRounds) {
      throw badInput(`all ${count(maxRounds, 'round')} of feedback on ${quoted(id)} are used; give the final answer`);
    }
    const { answer } = candidate === undefined ? task.locked! : this.#reply(candidate);
    const feedback = await this.#validate(task, answer);
    this.#ledger.note('log', 'feedback shown', { task: id, shown: { answer, feedback } });
    return { task: id, ...feedback, roundsLeft: maxRounds - task.shown.length };
  }

  /** Without an answer, the one-shot answer stands. */
  async final(id: string, text?: string): Promise<object> {
    const task = this.#revisable(id, text), locked = task.locked!;
    const { answer, evidence } = text === undefined ? locked : this.#reply(text);
    const rounds = task.shown.map((round) => ({ ...round, shown: true }));
    const unshown = async (given: string) => ({
      answer: given,
      feedback: await this.#validate(task, given),
      shown: false,
    });
    if (rounds[0]?.answer !== locked.answer) rounds.unshift(await unshown(locked.answer));
    if (unfenced(rounds.at(-1)!.answer) !== unfenced(answer)) rounds.push(await unshown(answer));
    const trial = { ...task.trial, arm: task.loop!.name }, spend = answer ? meter() : undefined;
    this.#ledger.record({ type: 'row', ...trial, answer, evidence, rounds, locked: sha256(locked.answer), spend });
    return { task: id, ...this.status() };
  }

  /** Gives up the one-shot answers that are lacking and, to finish, the final ones too. They count as empty. */
  async close(finish: boolean): Promise<object> {
    const tasks = [...this.#tasks.byId.values()], unlocked = tasks.filter(({ locked }) => !locked);
    const unfinished = finish ? tasks.filter(({ loop, isFinal }) => loop && !isFinal) : [];
    for (const { id } of unlocked) await this.submit(id, '');
    for (const { id } of unfinished) await this.final(id, '');
    return { countedAsEmpty: unlocked.length + unfinished.length, ...this.status() };
  }

  /** What the person in charge knows of the agent or its isolation. The report repeats it. */
  note(text: string): object {
    this.#ledger.note('limit', `Stated by whoever served the run: ${text}`);
    return this.status();
  }
}
