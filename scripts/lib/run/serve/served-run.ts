import { badInput } from '../../errors.ts';
import type { RunFolder } from '../../records/folder.ts';
import type { Arm, Frozen } from '../../records/plan.ts';
import { refuseDrift } from '../preflight.ts';
import { openValidator, type Validator } from '../../validators/command.ts';
import { Ledger } from '../row-log.ts';
import { Site } from '../../host/host.ts';
import { type Assignment, Assignments } from './assignments.ts';
import { Desk } from './session.ts';

/** An agent's commands may overlap, so each waits its turn. */
const PATIENCE_MS = 60_000;

/** Opens a run for serving. The rows are locked only while a desk is open, and sealed again after. */
export class Office {
  readonly #folder: RunFolder;
  readonly #frozen: Frozen;
  readonly #site: Site;
  readonly #validators = new Map<Arm, Promise<Validator>>();

  constructor(folder: RunFolder) {
    this.#folder = folder;
    this.#frozen = folder.readPlan();
    const { plan } = this.#frozen;
    if (plan.imported || plan.arms[0].generator.type !== 'external') {
      throw badInput(
        `the generator of ${folder.dir} is not {type: external}; \`armslength run\` carries out this plan`,
      );
    }
    this.#site = new Site(plan, folder.blobs, folder.studyDir());
  }

  #validatorOf = ({ loop }: Assignment): Promise<Validator> => {
    if (!this.#validators.has(loop!)) this.#validators.set(loop!, openValidator(this.#site, loop!));
    return this.#validators.get(loop!)!;
  };

  withDesk<T>(work: (desk: Desk) => Promise<T>): Promise<T> {
    return this.#folder.locked(async () => {
      await refuseDrift(this.#site, this.#frozen.plan);
      const tasks = new Assignments(this.#frozen.plan);
      const ledger = await Ledger.open(this.#folder, this.#frozen, () => {}, tasks.see), { roster } = ledger;
      try {
        const desk = new Desk(this.#site, ledger, tasks, this.#validatorOf);
        for (const id of tasks.unsupported) {
          if (!roster.isSettled(roster.find(id)!)) {
            ledger.record({ type: 'row', ...id, answer: '', ended: 'unsupported' });
          }
        }
        return await work(desk);
      } finally {
        await ledger.seal();
      }
    }, PATIENCE_MS);
  }

  async close(): Promise<void> {
    for (const validator of this.#validators.values()) await validator.then((opened) => opened.close?.(), () => {});
  }
}
