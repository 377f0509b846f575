import * as z from 'zod';
import type { Prices } from './settings.ts';

const amount = z.number().min(0).optional();

/** What some work used. An absent amount is unknown or none, and is never stored as 0. */
export const Spend = z.object({
  calls: amount,
  inputTokens: amount,
  outputTokens: amount,
  /** The part of the input that was cached, and of the output that was reasoning. */
  cachedTokens: amount,
  reasoningTokens: amount,
  /** The part of the input that was written to a cache. */
  cacheWriteTokens: amount,
  costUsd: amount,
  callsWithoutTokens: amount,
  callsWithoutCost: amount,
  toolCalls: amount,
  contextCalls: amount,
  ms: amount,
});
export type Spend = z.infer<typeof Spend>;

/** Adds `part` into `total`. */
export function addSpend(total: Spend, part: Spend | undefined): Spend {
  for (const name in part) {
    const value = part[name as keyof Spend];
    if (value !== undefined) total[name as keyof Spend] = (total[name as keyof Spend] ?? 0) + value;
  }
  return total;
}

export const tokensOf = (spend: Spend): number => (spend.inputTokens ?? 0) + (spend.outputTokens ?? 0);

/** Completes what a generator reported: one call unless it says more, priced if possible, with the gaps counted. */
export function meter(reported: Spend = {}, prices?: Prices): Spend {
  const { calls = 1, inputTokens, outputTokens, cachedTokens = 0 } = reported;
  const spend = addSpend({}, reported);
  spend.calls = calls;
  if (inputTokens === undefined || outputTokens === undefined) spend.callsWithoutTokens = calls;
  else if (prices) {
    const cached = Math.min(cachedTokens, inputTokens);
    const input = (inputTokens - cached) * prices.input + cached * (prices.cached ?? prices.input);
    spend.costUsd ??= (input + outputTokens * prices.output) / 1e6;
  }
  if (spend.costUsd === undefined) spend.callsWithoutCost = calls;
  return spend;
}
