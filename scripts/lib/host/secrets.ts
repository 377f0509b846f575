import process from 'node:process';

/** Replaces secrets' values in every string of a JSON value. */
export type Mask = <T>(value: T) => T;

/** Shorter values, such as `1` or a local server's dummy key, would also match ordinary answers. */
const SHORTEST_SECRET = 8;

export function maskFor(names: string[]): Mask {
  const spellings = names.flatMap((name) => {
    const value = process.env[name]?.trim() ?? '';
    if (value.length < SHORTEST_SECRET) return [];
    const base64 = Buffer.from(value).toString('base64').replace(/=+$/, '');
    const forms = new Set([value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value), base64]);
    return [...forms].map((form) => [form, `[${name}]`]);
  }).sort(([a], [b]) => b.length - a.length);

  function mask(value: unknown): unknown {
    if (typeof value === 'string') {
      return spellings.reduce((text, [form, label]) => text.replaceAll(form, label), value);
    }
    if (Array.isArray(value)) return value.map(mask);
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [mask(key), mask(inner)]));
  }
  return spellings.length ? mask as Mask : (value) => value;
}
