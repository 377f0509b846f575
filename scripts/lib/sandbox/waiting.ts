// The part of an agent's time that is its server's: standing in line, and waiting to try again after a refusal.
import type { CallFailure } from '../host/call-failure.ts';
import { type QueuedCall, ServerQueue } from '../host/server-queue.ts';

/** An agent that is refused for ever has to end too: after this many times its limit. */
const MOST_LIMITS = 10;

export class Waiting {
  readonly #limitSeconds: number;
  readonly #slowDown?: () => void;
  readonly #calls: QueuedCall[] = [];
  #refusedAt?: number;
  #refusedMs = 0;

  constructor(limitSeconds = Infinity, slowDown?: () => void) {
    this.#limitSeconds = limitSeconds;
    this.#slowDown = slowDown;
  }

  /** In milliseconds, as is `total`. */
  get afterRefusals(): number {
    const now = performance.now();
    return Math.min(this.#refusedMs + now - (this.#refusedAt ?? now), MOST_LIMITS * this.#limitSeconds * 1000);
  }

  total = (): number => this.#calls.reduce((sum, call) => sum + call.waited(), this.afterRefusals);

  /** Follows one model call. Its `end` takes the failure, if there was one. */
  begin(server: string): { hear(): void; end(failure?: CallFailure): void } {
    const call = ServerQueue.of(server).join(), started = performance.now();
    [this.#refusedMs, this.#refusedAt] = [this.afterRefusals, undefined];
    this.#calls.push(call);
    return {
      hear: call.hear,
      end: (failure) => {
        call.end();
        if (failure?.kind === 'limited' || failure?.kind === 'transient') this.#refusedAt = started;
        if (failure?.kind === 'limited' || call.wasCrowded(this.#limitSeconds)) this.#slowDown?.();
      },
    };
  }
}
