import type { Change, Usage } from '../records/report.ts';
import type { Spend } from '../records/spend.ts';
import type { Scores } from './scores.ts';
import { meanInterval, meanOf } from './stats/interval.ts';

export const usageOf = (spend: Spend = {}): Usage => ({
  calls: spend.calls ?? 0,
  toolCalls: spend.toolCalls ?? 0,
  contextCalls: spend.contextCalls ?? 0,
  inputTokens: spend.inputTokens ?? null,
  outputTokens: spend.outputTokens ?? null,
  cachedTokens: spend.cachedTokens ?? null,
  reasoningTokens: spend.reasoningTokens ?? null,
  costUsd: spend.costUsd ?? null,
  seconds: spend.ms === undefined ? null : spend.ms / 1000,
  callsWithoutTokens: spend.callsWithoutTokens ?? 0,
  callsWithoutCost: spend.callsWithoutCost ?? 0,
});

/** The paired change in what a row uses. A loop's answer also costs the answer that it starts from. */
export function changeIn(amounts: Scores, cases: number[], arm: number): Change {
  const { arms } = amounts.trialIndex.plan;
  const from = arms.findIndex(({ name }) => name === arms[arm].loop?.from);
  const before: number[] = [], changes: number[] = [];
  for (const kase of cases) {
    const baseline = amounts.mean(kase, 0);
    const change = amounts.mean(kase, arm) + (from < 0 ? 0 : amounts.mean(kase, from)) - baseline;
    if (Number.isNaN(change)) continue;
    before.push(baseline);
    changes.push(change);
  }
  if (!changes.length) return null;
  return {
    baseline: meanOf(before),
    difference: meanOf(changes),
    interval: changes.length > 1 ? meanInterval(changes) : null,
  };
}
