// What the graders that ask a model have in common. Each distinct request is paid for once, and its reply is recorded.
import { badInput } from '../errors.ts';
import { Caller } from '../generators/caller.ts';
import { generatorOf, type GeneratorSpec, isAgent, pricesOf } from '../generators/generator.ts';
import type { Message } from '../generators/types.ts';
import { CallFailure } from '../host/call-failure.ts';
import type { Blobs } from '../records/blobs.ts';
import { canonical, sha256 } from '../records/canonical.ts';
import type { Judgement } from '../records/judgements.ts';
import { type Arm, type Case, isWorkspaceTask } from '../records/plan.ts';
import type { KindSettings, Prices } from '../records/settings.ts';
import { quoted } from '../words.ts';
import { textGraderFacts } from './text-grader.ts';
import { type Answer, type GraderContext, type GraderFacts, OUT_OF_BUDGET } from './types.ts';

export interface JudgeSettings extends KindSettings {
  generator: GeneratorSpec;
  prices?: Prices;
}

export interface Question<T extends object> {
  messages: Message[];
  schema: object;
  /** Gives the cause, in words that follow "the judge's reply", if the reply cannot be used. */
  read(reply: string): T | string;
}

export type Ungradable = { outcome: 'ungradable'; detail: string };

const LONG_DIFF = 200_000;
const LOCK_FILE = /^--- .*\n\+\+\+ .*(\.lock|-lock\.(json|yaml)|\/go\.sum)\n/;

/** A long diff is mostly a lock file's. Nothing else is left out, since the part that decides could be anywhere. */
function withoutLockFiles(diff: string): string {
  return diff.split(/^(?=--- .*\n\+\+\+ )/m).map((part) => {
    const header = LOCK_FILE.exec(part)?.[0];
    if (!header) return part;
    return `${header}(a lock file, not shown)\n${part.slice(header.length).replace(/^[-+ @\\].*\n/gm, '')}`;
  }).join('');
}

/** An agent's changes as a judge sees them. A row from before diffs were stored has changes and no diff. */
export function diffFor({ changes, diff }: Answer, kase: Case, arm: Arm | undefined, blobs: Blobs): string | undefined {
  if (diff) {
    const whole = blobs.text(diff);
    return whole.length > LONG_DIFF ? withoutLockFiles(whole) : whole;
  }
  return !changes && ((arm && isAgent(arm)) || isWorkspaceTask(kase)) ? '(no change)' : undefined;
}

export const GO_BY_THE_DIFF =
  '"diff" is what the answer really changed in the files. Where its own account differs, go by the diff.';

/** The instructions, and one JSON object with the case and what is to be judged. */
export const judgeMessages = (instructions: string, { vars }: Case, shown: object): Message[] => [
  { role: 'system', content: instructions },
  { role: 'user', content: `{"case":${canonical(vars)},${JSON.stringify(shown).slice(1)}` },
];

function readRecorded<T extends object>(recorded: Judgement | undefined, { read }: Question<T>): T | Ungradable {
  const { reply, error = 'no reply was recorded' } = recorded ?? {};
  if (!reply) return { outcome: 'ungradable', detail: `the judge failed: ${error}` };
  const found = reply.ended ? `ended as ${reply.ended}` : read(reply.answer);
  if (typeof found !== 'string') return found;
  return {
    outcome: 'ungradable',
    detail: `the judge's reply ${found}: ${quoted(reply.answer)}; \`grade --rejudge\` asks again`,
  };
}

export class Judge {
  readonly #settings: JudgeSettings;
  readonly #context: GraderContext;
  readonly #asking = new Map<string, Promise<void>>();
  #opening?: Promise<Caller>;
  #inFlight = 0;

  constructor(settings: JudgeSettings, context: GraderContext) {
    this.#settings = settings;
    this.#context = context;
  }

  async #openCaller(): Promise<Caller> {
    // The judge belongs to no arm, so it gets none of an arm's tools or name.
    const host = this.#context.host(), arm = { ...host.design.arms[0], name: 'judge', tools: {} };
    const generator = await generatorOf(this.#settings.generator).open(host, arm);
    return new Caller(generator, { host, prices: pricesOf(host.design, this.#settings), halt: new AbortController() });
  }

  async #call(request: string, { messages, schema }: Question<object>, { id, vars }: Case): Promise<void> {
    const caller = await (this.#opening ??= this.#openCaller()), judgements = this.#context.judgements!;
    if (await judgements.callsLeft() <= this.#inFlight) {
      await judgements.begin(request);
      return judgements.record({ type: 'judgement', request, error: OUT_OF_BUDGET, spend: {} });
    }
    this.#inFlight++;
    try {
      const asked = { task: { id, vars }, repeat: 1, round: 0, messages, schema, store: sha256, affords: () => true };
      const called = await caller.call(asked, {
        begin: () => judgements.begin(request),
        failed: (error, spend) => judgements.record({ type: 'judgement', request, error, spend }),
      });
      judgements.record({ type: 'judgement', request, ...called! });
    } catch (error) {
      if (!(error instanceof CallFailure)) throw error;
    } finally {
      this.#inFlight--;
    }
  }

  async ask<T extends object>(question: Question<T>, kase: Case): Promise<T | Ungradable> {
    const { judgements, offline, rejudge } = this.#context, asking = this.#asking;
    const request = sha256(canonical([this.#settings.generator, kase.id, question.messages]));
    const known = judgements!.find(request);
    if (!offline && (!known?.reply || (rejudge && isUngradable(readRecorded(known, question))))) {
      if (!asking.has(request)) {
        // The first call goes alone. It shows what a call costs, and whether the server takes a schema.
        const [first] = asking.values(), start = (): Promise<void> => this.#call(request, question, kase);
        asking.set(request, first ? first.then(start) : start());
      }
      await asking.get(request);
    }
    return readRecorded(judgements!.find(request), question);
  }

  preflight = async (): Promise<void> => void await (this.#opening ??= this.#openCaller());

  close = async (): Promise<void> => {
    await Promise.allSettled(this.#asking.values());
    await this.#opening?.then(({ generator }) => generator.close?.(), () => {});
  };
}

export const isUngradable = (found: object): found is Ungradable =>
  'outcome' in found && found.outcome === 'ungradable';

export function judgeFacts(settings: JudgeSettings, rubric = ''): Omit<GraderFacts, 'version' | 'open'> {
  const model = generatorOf(settings.generator);
  return {
    ...textGraderFacts(settings),
    keyVariables: model.keyVariables,
    generator: settings.generator,
    command: model.command,
    callsModel: true,
    findsNearMisses: false,
    templates: [rubric, ...model.command ?? []],
    keyProblem: () => undefined,
    async pin(pinner, place) {
      if (!model.canJudge) throw badInput(`${place}: a judge's generator must be a model's API or a command`);
      return { ...settings, generator: await model.pin(pinner, place) };
    },
  };
}
