import { setTimeout as sleep } from 'node:timers/promises';
import { incomplete, messageOf } from '../errors.ts';
import { CallFailure, type Generator, type Request } from './types.ts';
import type { Reply } from '../records/rows.ts';
import type { Prices } from '../records/settings.ts';
import { meter, type Spend } from '../records/spend.ts';
import type { Limiter } from '../host/limiter.ts';
import type { Site } from '../host/host.ts';

export interface Witness {
  /** A call is about to be made. */
  begin(): void | Promise<void>;
  /** A call was made and gave no reply. */
  failed(error: string, spend: Spend): void;
}

export interface CallerOptions {
  site: Site;
  prices?: Prices;
  /** Aborted, with the reason, when no further call may start. */
  halt: AbortController;
  limiter?: Limiter;
}

/** So many trials in a row may fail, or a tenth as many run out of retries, before the run stops. */
const PATIENCE = 30;
const SILENT_RETRIES = 3;

/** Makes one generator's calls: retried, metered, masked and each accounted for. */
export class Caller {
  readonly generator: Generator;
  readonly #options: CallerOptions;
  #hasAnswered = false;
  #strikes = 0;

  constructor(generator: Generator, options: CallerOptions) {
    this.generator = generator;
    this.#options = options;
  }

  #stop(message: string): never {
    this.#options.halt.abort(incomplete(message));
    throw this.#options.halt.signal.reason;
  }

  /** Waits before the next try, or throws if there should be none. */
  async #afterFailure(failures: CallFailure[], request: Request): Promise<void> {
    const { site, halt, limiter } = this.#options, attempt = failures.length - 1;
    const failure = failures[attempt], { kind, message } = failure;
    if (kind === 'fatal') this.#stop(message);
    if (kind === 'unreachable' && !this.#hasAnswered) this.#stop(`${message}; start the server, or check baseUrl`);
    if (kind === 'limited') limiter?.backOff();
    const isPassing = kind !== 'error' && kind !== 'malformed';
    const silences = failures.filter((earlier) => earlier.kind === 'silent').length;
    if (isPassing && attempt < site.design.retries && silences <= SILENT_RETRIES && request.affords()) {
      const backoff = kind === 'limited' ? Math.min(500 * 2 ** attempt, 30_000) : Math.min(100 * 2 ** attempt, 8000);
      const wait = failure.waitMs ?? backoff * (1 - Math.random() / 4);
      return await sleep(wait, undefined, { signal: halt.signal }).catch(() => {});
    }
    this.#strikes += isPassing && attempt > 2 ? 10 : 1;
    if (this.#strikes >= PATIENCE && !this.generator.replays) {
      halt.abort(incomplete(`one call after another is failing, the last with: ${message}`));
    }
    throw failure;
  }

  async call(request: Request, witness: Witness): Promise<{ reply: Reply; spend: Spend } | null> {
    const { site, prices, halt, limiter } = this.#options, { replays } = this.generator;
    for (const failures: CallFailure[] = [];;) {
      halt.signal.throwIfAborted();
      if (!replays) await witness.begin();
      const started = performance.now();
      const metered = (reported?: Spend): Spend => {
        const spend = meter(reported, prices);
        if (!replays) spend.ms ??= Math.round(performance.now() - started);
        return spend;
      };
      try {
        const answered = await this.generator.generate(request);
        if (!answered) return null;
        [this.#hasAnswered, this.#strikes] = [true, 0];
        limiter?.recover();
        const spend = metered(answered.spend);
        answered.spend = undefined;
        return { reply: site.mask(answered), spend };
      } catch (error) {
        witness.failed(site.mask(messageOf(error)), metered(error instanceof CallFailure ? error.spend : undefined));
        if (!(error instanceof CallFailure)) throw error;
        error.message = site.mask(error.message);
        failures.push(error);
        await this.#afterFailure(failures, request);
      }
    }
  }
}
