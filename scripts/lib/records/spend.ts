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
  /** The part of the input that was written to a cache, and the part of that to be kept for an hour. */
  cacheWriteTokens: amount,
  longCacheWriteTokens: amount,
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

/** Without a price of its own, writing to a cache costs what the vendors charge: 1.25 times the input, or twice. */
function priceOf(spend: Spend, prices: Prices): number {
  const { inputTokens = 0, outputTokens = 0, cacheWriteTokens: written = 0, longCacheWriteTokens: long = 0 } = spend;
  const rates = prices.above?.findLast(({ tokens }) => inputTokens > tokens) ?? prices;
  const { input, output, cached = input, cacheWrite = 1.25 * input, longCacheWrite = 2 * input } = rates;
  const read = Math.min(spend.cachedTokens ?? 0, inputTokens), plain = Math.max(0, inputTokens - read - written);
  return (plain * input + read * cached + (written - long) * cacheWrite + long * longCacheWrite +
    outputTokens * output) / 1e6;
}

/** Completes what a generator reported: one call unless it says more, priced if possible, with the gaps counted. */
export function meter(reported: Spend = {}, prices?: Prices): Spend {
  const spend = addSpend({}, reported), calls = spend.calls ??= 1;
  if (spend.inputTokens === undefined || spend.outputTokens === undefined) spend.callsWithoutTokens = calls;
  else if (prices && spend.costUsd === undefined) {
    spend.costUsd = priceOf(spend, prices);
    if (prices.atLeast) spend.callsWithoutCost = calls;
  }
  if (spend.costUsd === undefined) spend.callsWithoutCost = calls;
  return spend;
}
