// The list prices of the models that a study names, from the table that comes with this release.
import type { ModelPrice } from '@pydantic/genai-prices';
import { generatorOf } from '../generators/generator.ts';
import { modelKey } from '../generators/types.ts';
import type { KindSettings, Prices } from '../records/settings.ts';

/** These run only at their vendor, so their name gives the price even behind a gateway. An open model may be free. */
const HOSTED_ONLY = /^(gpt-(?!oss)\d|o\d|claude-|gemini-|grok-)/;
const LOCAL = /^https?:\/\/(localhost|127\.|\[::1\])/;
/** A fixed time gives the same plan on any day, and a late one gives the newest prices. */
const LATEST = new Date('2100-01-01T12:00:00Z');

const FIELDS = {
  input: 'input_mtok',
  output: 'output_mtok',
  cached: 'cache_read_mtok',
  cacheWrite: 'cache_write_mtok',
  longCacheWrite: 'cache_write_1h_mtok',
};

function pricesIn(listed: ModelPrice): Prices {
  const ratesAbove = (tokens: number): Prices => ({
    input: 0,
    output: 0,
    ...Object.fromEntries(
      Object.entries(FIELDS).flatMap(([name, field]) => {
        const rate = listed[field];
        if (typeof rate !== 'object') return rate === undefined ? [] : [[name, rate]];
        return [[name, rate.tiers.findLast(({ start }) => start <= tokens)?.price ?? rate.base]];
      }),
    ),
  });
  const starts = Object.values(listed).flatMap((rate) =>
    typeof rate === 'object' ? rate.tiers.map(({ start }) => start) : []
  );
  const above = [...new Set(starts)].sort((a, b) => a - b).map((tokens) => ({ ...ratesAbove(tokens), tokens }));
  return { ...ratesAbove(0), above: above.length ? above : undefined };
}

export async function listPricesOf(generators: KindSettings[]): Promise<Record<string, Prices> | undefined> {
  const found: Record<string, Prices> = {};
  for (const settings of generators) {
    const { name, url } = generatorOf(settings).model ?? {};
    if (!name || (LOCAL.test(url!) && !HOSTED_ONLY.test(name))) continue;
    const { calcPrice } = await import('../parts/prices.ts');
    const listed = calcPrice({}, name, { providerApiUrl: url, timestamp: LATEST }) ??
      (HOSTED_ONLY.test(name) ? calcPrice({}, name, { timestamp: LATEST }) : null);
    if (!listed) continue;
    const variesByHour = [listed.model.prices].flat().some(({ constraint }) =>
      Object(constraint).type === 'time_of_date'
    );
    found[modelKey({ name, url: url! })] = { ...pricesIn(listed.model_price), atLeast: variesByHour || undefined };
  }
  return Object.keys(found).length ? found : undefined;
}
