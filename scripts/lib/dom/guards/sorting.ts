// QuickJS and V8 call a sort's comparison on different pairs. They agree only if it is consistent, which is checked on
// every pair, and if its side effects do not matter. To check that, the job runs again with the recorded orders and no
// calls at all, and must give the same result.
import { unsupported } from '../model/unsupported.ts';
import { intercept } from './intercept.ts';

type Compare = (a: unknown, b: unknown) => number;

/** Each order lists the old indexes of one sort's items. `replay` holds those of the first run during the second. */
export const sorts = { orders: [] as number[][], replay: undefined as number[][] | undefined };

const { sort } = Array.prototype;

function consistentOrder(items: unknown[], compare: Compare): number[] {
  function sign(a: number, b: number): number {
    // The order of two identical items cannot be seen.
    if (Object.is(items[a], items[b])) return 0;
    try {
      return Math.sign(compare(items[a], items[b])) || 0;
    } catch {
      return unsupported('a sort whose comparison throws');
    }
  }
  const order: number[] = sort.call([...items.keys()], sign);
  const ranks = [0];
  for (let at = 1; at < order.length; at++) ranks[at] = ranks[at - 1] + Math.abs(sign(order[at - 1], order[at]));
  for (const [i, a] of order.entries()) {
    for (const [j, b] of order.entries()) {
      if (sign(a, b) !== Math.sign(ranks[i] - ranks[j])) unsupported('a sort with an inconsistent comparison');
    }
  }
  return order;
}

function sortInPlace(items: unknown[], compare?: Compare): unknown[] {
  if (!Array.isArray(items) || items.includes(undefined)) unsupported('sorting anything but a full array');
  // The engines call an object's toString a different number of times.
  if (compare === undefined && items.flat().some((item) => Object(item) === item)) {
    unsupported('sorting objects as text');
  }
  if (compare === undefined || items.length < 2) return sort.call(items, compare);
  const before = [...items];
  const order = sorts.replay ? sorts.replay.shift() ?? [] : consistentOrder(before, compare);
  sorts.orders.push(order);
  for (const [to, from] of order.entries()) items[to] = before[from];
  return items;
}

export function guardSorting(): void {
  intercept(Array.prototype, 'sort', (_, items, [compare]) => sortInPlace(items, compare as Compare));
  intercept(Array.prototype, 'toSorted', (_, items, [compare]) => {
    return sortInPlace(Array.prototype.slice.call(items), compare as Compare);
  });
}
