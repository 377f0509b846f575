import { createHash } from 'node:crypto';

/** Computes once for each list of arguments. A failure is not remembered, so a later call tries again. */
export function cached<A extends unknown[], T>(compute: (...values: A) => Promise<T>): (...values: A) => Promise<T> {
  const known = new Map<string, Promise<T>>();
  return (...values) => {
    const key = createHash('sha256').update(JSON.stringify(values)).digest('base64');
    if (!known.has(key)) {
      const computing = compute(...values);
      known.set(key, computing);
      computing.catch(() => known.delete(key));
    }
    return known.get(key)!;
  };
}
