import type { Arm, Task } from '../records/plan.ts';
import type { Reply } from '../records/rows.ts';
import type { GeneratorOf } from '../records/settings.ts';
import type { Spend } from '../records/spend.ts';
import type { Site } from '../host/host.ts';

export type Message =
  | { role: 'system' | 'user'; content: string }
  | { role: 'assistant'; content: string; toolCalls?: Reply['toolCalls']; state?: unknown }
  | { role: 'tool'; content: string; id: string; failed?: boolean };

export interface ToolSpec {
  name: string;
  description?: string;
  inputSchema: object;
}

/** One call to a generator. It holds no part of the case's key. */
export interface Request {
  task: Task;
  repeat: number;
  /** 0 for the first answer, then one more for each round of feedback. */
  round: number;
  messages: Message[];
  tools?: ToolSpec[];
  /** In a loop, the reply that is being revised. */
  previous?: Reply;
  /** Saves a blob with this trial, and gives its hash. Mask secrets first. */
  store(data: string | Uint8Array): string;
  /** Whether the run's budget allows more, after this much that is spent but not yet recorded. */
  affords(unrecorded?: Spend): boolean;
}

/** `spend` holds only what the generator reported. */
export type Answered = Reply & { spend?: Spend };

export interface Generator {
  /** Gives null when there is no reply to be had and no call was made, as for an answer that was never recorded. */
  generate(request: Request): Promise<Answered | null>;
  /** Set when replies were made earlier, so that nothing is spent or timed now. */
  replays?: boolean;
  close?(): void | Promise<void>;
}

/** Opening happens before any call is paid for, so it is the place to refuse a bad set-up. */
export type OpenGenerator<T> = (spec: GeneratorOf<T>, site: Site, arm: Arm) => Generator | Promise<Generator>;

/**
 * - `transient`: try again. `limited`: try again, with fewer calls at once.
 * - `error`, `malformed`: this trial fails. `fatal`: every trial would, so the run stops.
 * - `silent`: as transient, but tried only a few times, since a slow reply may be billed each time.
 * - `unreachable`: as transient, but fatal if the endpoint has never answered.
 */
export type FailureKind = 'transient' | 'limited' | 'silent' | 'unreachable' | 'error' | 'malformed' | 'fatal';

/** A call that gave no reply, through no fault of the agent's. */
export class CallFailure extends Error {
  readonly kind: FailureKind;
  readonly waitMs?: number;
  readonly spend?: Spend;

  constructor(kind: FailureKind, message: string, more: { waitMs?: number; spend?: Spend } = {}) {
    super(message);
    this.kind = kind;
    this.waitMs = more.waitMs;
    this.spend = more.spend;
  }
}
