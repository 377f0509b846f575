import { DurableLog } from '../records/durable-log.ts';
import { Judgement, JUDGEMENTS_FORMAT } from '../records/judgements.ts';
import { LogReader } from '../records/log-reader.ts';
import { addSpend, meter, type Spend } from '../records/spend.ts';
import type { GraderContext } from '../graders/types.ts';

/** A judge's recorded replies, so that each is paid for once and `verify` needs none again. */
export class JudgeMemory {
  readonly spent: Spend = {};
  /** The latest word on each request. */
  readonly latest = new Map<string, Judgement>();
  #log?: DurableLog<Judgement>;

  static async open(run: GraderContext['run']): Promise<JudgeMemory> {
    const memory = new JudgeMemory();
    if (!run) return memory;
    const { folder, frozen, offline } = run, path = folder.path('judgements.jsonl');
    const replay = (judgement: Judgement): string => memory.#remember(judgement);
    if (!offline) {
      const header = { format: JUDGEMENTS_FORMAT, input: frozen.hash };
      const log = memory.#log = await DurableLog.open({ folder, path, header, frozen, schema: Judgement, replay });
      for (const request of log.lost) {
        memory.record({ request, error: 'grading ended during this call', spend: meter() });
      }
    } else if (folder.has('judgements.jsonl')) {
      await (await LogReader.open(path, JUDGEMENTS_FORMAT, Judgement, frozen)).all(replay);
    }
    return memory;
  }

  #remember(judgement: Judgement): string {
    this.latest.set(judgement.request, judgement);
    addSpend(this.spent, judgement.spend);
    return judgement.request;
  }

  begin(request: string): Promise<void> | undefined {
    return this.#log?.begin(request);
  }

  record(fields: Omit<Judgement, 'type'>): void {
    const judgement: Judgement = { type: 'judgement', ...fields };
    this.#remember(judgement);
    this.#log?.append(judgement);
  }

  async close(): Promise<void> {
    await this.#log?.seal();
  }
}
