import type { Host } from '../host/host.ts';
import type { Pinner } from '../host/pinner.ts';
import type { Arm, Task } from '../records/plan.ts';
import type { Feedback, Reply } from '../records/rows.ts';
import type { KindSettings } from '../records/settings.ts';

/** Gives a loop its feedback on an answer, while knowing nothing of the key. */
export interface Validator {
  validate(reply: Reply, task: Task): Promise<Feedback>;
  close?(): Promise<void>;
}

/** All that the rest of the code knows of a validator. A kind must state each of these. */
export interface ValidatorFacts {
  /** The program that it runs, with its arguments. */
  command: string[] | undefined;
  /** Pins what it names, and gives its settings as the plan spells them. */
  pin(pinner: Pinner, place: string): KindSettings;
  /** Opening happens before any call is paid for, so it is the place to refuse a bad set-up. */
  open(host: Host, arm: Arm): Promise<Validator>;
}
