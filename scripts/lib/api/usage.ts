// What one call used, from the `usage` of any API that we know. A count that makes no sense is unknown.
import type { Spend } from '../records/spend.ts';
import type { Json } from './stream.ts';

const amount = (value: unknown): number | undefined => typeof value === 'number' && value >= 0 ? value : undefined;

function ownCost({ cost, cost_details, is_byok, cost_in_usd_ticks }: Json): number | undefined {
  // With the user's own key, OpenRouter gives its fee apart from the provider's bill. xAI counts in 1e-10 dollars.
  if (amount(cost) !== undefined) return cost + (is_byok ? amount(cost_details?.upstream_inference_cost) ?? 0 : 0);
  return amount(cost_in_usd_ticks) && cost_in_usd_ticks / 1e10;
}

export function spendOf(usage?: Json): Spend {
  if (!usage) return {};
  const inputs = usage.input_tokens_details ?? usage.prompt_tokens_details;
  const outputs = usage.output_tokens_details ?? usage.completion_tokens_details;
  // Anthropic's input leaves out what was read from its cache or written to it.
  const [read, written] = [amount(usage.cache_read_input_tokens), amount(usage.cache_creation_input_tokens)];
  const input = amount(usage.input_tokens ?? usage.prompt_tokens),
    shown = amount(usage.output_tokens ?? usage.completion_tokens);
  const inputTokens = input === undefined ? undefined : input + (read ?? 0) + (written ?? 0);
  // Gemini's thinking shows only in the total, and xAI's beside the output.
  const reasoning = amount(outputs?.reasoning_tokens ?? outputs?.thinking_tokens);
  const hidden = Math.max(0, usage.total_tokens - inputTokens! - shown! || 0, reasoning! > shown! ? reasoning! : 0);
  const costUsd = ownCost(usage), usedPaidTools = Object.values(usage.server_tool_use ?? {}).some(Boolean);
  return {
    inputTokens,
    outputTokens: shown === undefined ? undefined : shown + hidden,
    cachedTokens: read ?? amount(inputs?.cached_tokens ?? usage.prompt_cache_hit_tokens),
    cacheWriteTokens: (written ?? amount(inputs?.cache_write_tokens)) || undefined,
    longCacheWriteTokens: amount(usage.cache_creation?.ephemeral_1h_input_tokens) || undefined,
    reasoningTokens: hidden || reasoning,
    costUsd,
    callsWithoutCost: usedPaidTools && costUsd === undefined ? 1 : undefined,
  };
}
