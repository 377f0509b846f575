// Where QuickJS's JavaScript differs from Chromium's.
import { trap, unsupported, words } from './interfaces.ts';
import names from './names.json' with { type: 'json' };

for (const [name, [statics, members]] of Object.entries(names.builtIn)) {
  const owner = Reflect.get(globalThis, name);
  for (const key of owner ? words(statics) : []) if (!(key in owner)) trap(owner, key, `${name}.${key}`);
  for (const key of owner ? words(members) : []) {
    if (!(key in owner.prototype)) trap(owner.prototype, key, `${name}.${key}`);
  }
}
for (const key of ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString']) {
  trap(Date.prototype, key, `Date.${key}`);
}
trap(BigInt.prototype, 'toLocaleString', 'BigInt.toLocaleString');

const replace = (owner: object, key: string, value: unknown) =>
  Object.defineProperty(owner, key, { value, writable: true, configurable: true });
const isEnglish = (locale: unknown) => locale === undefined || locale === 'en' || locale === 'en-US';

replace(Number.prototype, 'toLocaleString', function (this: number, locale?: unknown, options?: unknown) {
  const [, whole, fraction] = /^(-?\d{1,15})(\.\d{1,3}|)$/.exec(`${this}`) ?? [];
  if (!whole || !isEnglish(locale) || options) unsupported('Number.toLocaleString');
  return whole.replace(/\B(?=(\d{3})+$)/g, ',') + fraction;
});

// Among these characters the English order is that of lower-case ASCII, with lower case first in a tie.
replace(
  String.prototype,
  'localeCompare',
  function (this: string, other: unknown, locale?: unknown, options?: unknown) {
    const [a, b] = [`${this}`, `${other}`];
    if (/[^a-z\d .-]/i.test(a + b) || !isEnglish(locale) || options) unsupported('String.localeCompare');
    const order = (x: string, y: string) => Number(x > y) - Number(x < y);
    return order(a.toLowerCase(), b.toLowerCase()) || order(b, a);
  },
);

// Engines agree on an order only when the comparison is consistent.
for (const key of ['sort', 'toSorted'] as const) {
  const sort = Array.prototype[key];
  replace(Array.prototype, key, function (this: unknown[], compare?: (a: unknown, b: unknown) => number) {
    const sorted = sort.call(this, compare);
    for (let index = 1; compare && index < sorted.length && sorted[index] !== undefined; index++) {
      const [a, b] = [sorted[index - 1], sorted[index]];
      const [forth, back] = [Math.sign(compare(a, b)) || 0, Math.sign(compare(b, a)) || 0];
      if (a !== b && (forth > 0 || forth !== -back)) unsupported('sorting with an inconsistent comparison');
    }
    return sorted;
  });
}

const ISO_DATE =
  /^(\d{4}-\d\d-(0\d|1\d|2[0-8])|\d{4}-(?!02)\d\d-(29|30)|\d{4}-(0[13578]|1[02])-31)(T\d\d:\d\d(:\d\d(\.\d{3})?)?(Z|[+-]\d\d:\d\d)?)?$/;
const portable = (value: unknown) =>
  typeof value !== 'string' || !value || ISO_DATE.test(value) ? value : unsupported(`parsing the date "${value}"`);
const { parse } = Date;
replace(Date, 'parse', (text: unknown) => parse(portable(`${text}`) as string));
for (const key of ['toString', 'toTimeString'] as const) {
  const show = Date.prototype[key];
  replace(Date.prototype, key, function (this: Date) {
    return show.call(this).replace(/GMT\+0000$/, '$& (Coordinated Universal Time)');
  });
}
globalThis.Date = new Proxy(Date, {
  construct: (Real, values, target) =>
    Reflect.construct(Real, values.length === 1 ? values.map(portable) : values, target),
});
