// Makes every use of a JavaScript built-in unsupported where QuickJS and V8 may give different results.
import { prototypes, splitWords } from '../model/interfaces.ts';
import names from '../model/names.json' with { type: 'json' };
import { markUnsupported, unsupported } from '../model/unsupported.ts';
import { portableTypeError } from './errors.ts';
import { intercept, interceptConstructor } from './intercept.ts';
import { isPortablePattern } from './patterns.ts';

const INEXACT_MATH =
  'acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 hypot log log10 log1p log2 sin sinh tan tanh';
const ISO_DATE = /^\d{4}-\d\d-\d\d(T([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{3})?)?(Z|[+-](0\d|1[0-4]):[0-5]\d)?)?$/;

type Evaluate = (source: string) => unknown;
type Test = (self: unknown, values: unknown[]) => boolean;

/** Keeps a method only for the calls that pass the test. */
function restrict(owner: object, label: string, keys: string, isPortable: Test = () => false): void {
  for (const key of splitWords(keys)) {
    intercept(owner, key, (method, self, values) => {
      return isPortable(self, values) ? Reflect.apply(method, self, values) : unsupported(`${label}.${key}`);
    });
  }
}

/** Removes the members that only QuickJS has, and marks those that only Chromium has. */
function matchMembers(owner: object, label: string, wanted: string[]): void {
  for (const key of Object.getOwnPropertyNames(owner)) if (!wanted.includes(key)) Reflect.deleteProperty(owner, key);
  for (const key of wanted) if (!Object.hasOwn(owner, key)) markUnsupported(owner, key, `${label}.${key}`);
}

/** The last digit of a power depends on the engine, unless the result is exact. */
export function power(base: number, exponent: number): number {
  const value = base ** exponent;
  if (typeof value === 'bigint') return value;
  const [whole, times] = [Number(base), Number(exponent)];
  const isWhole = Number.isInteger(whole) && Number.isInteger(times);
  const isExact = times >= 0 ? Number.isSafeInteger(value) : [0, 1, 2, 4, 8].includes(Math.abs(whole)) && times > -300;
  return isWhole && isExact ? value : unsupported('a power whose result is not exact');
}

function guardNumbers(): void {
  restrict(Math, 'Math', INEXACT_MATH);
  intercept(Math, 'pow', (_pow, _, [base, exponent]) => power(+(base as number), +(exponent as number)));
  restrict(Number.prototype, 'Number', 'toString', (self, [radix = 10]) => radix === 10 || Number.isSafeInteger(self));
  intercept(Number, 'parseInt', (parseInt, _, values) => {
    const value = parseInt(...values) as number;
    return Math.abs(value) > Number.MAX_SAFE_INTEGER ? unsupported('parseInt of a very large number') : value;
  });
  globalThis.parseInt = Number.parseInt;
}

function guardDates(): void {
  const RealDate = Date;
  function isPortable(value: unknown): boolean {
    if (typeof value !== 'string') return Object(value) !== value || value instanceof RealDate;
    const day = value.slice(0, 10);
    return ISO_DATE.test(value) && !!new RealDate(day).toJSON()?.startsWith(day);
  }
  restrict(Date, 'Date', 'parse', (_, [text]) => typeof text === 'string' && isPortable(text));
  restrict(Date.prototype, 'Date', 'toString toTimeString toLocaleString toLocaleDateString toLocaleTimeString');
  interceptConstructor('Date', (make, values) => {
    if (values.length === 1 && !isPortable(values[0])) unsupported('parsing a date that is not in ISO form');
    return make();
  });
}

function guardText(): void {
  restrict(Number.prototype, 'Number', 'toLocaleString');
  markUnsupported(BigInt.prototype, 'toLocaleString', 'BigInt.toLocaleString');
  restrict(String.prototype, 'String', 'localeCompare toLocaleLowerCase toLocaleUpperCase normalize');
  restrict(RegExp.prototype, 'RegExp', 'compile');
  restrict(String.prototype, 'String', 'match matchAll search', (_, [pattern]) => {
    return pattern instanceof RegExp || isPortablePattern(`${pattern}`, '');
  });
  interceptConstructor('RegExp', (make, [pattern, flags = '']) => {
    const source = pattern instanceof RegExp ? pattern.source : `${pattern}`;
    if (!isPortablePattern(source, `${flags}`)) unsupported(`the regular expression ${source}`);
    return make();
  });
}

function guardFunctions(evaluate: Evaluate): void {
  // Code that a page builds from text must be rewritten like any other script.
  interceptConstructor('Function', (make, values) => {
    // This throws unless the parameters and the body each parse by themselves.
    make();
    const parameters = values.slice(0, -1).join();
    return evaluate(`(function anonymous(${parameters}\n) {\n${values.at(-1) ?? ''}\n})`) as object;
  });
  restrict(Function.prototype, 'Function', 'toString');
  for (const key of ['caller', 'arguments']) markUnsupported(Function.prototype, key, `Function.${key}`);
  for (const example of [async function () {}, function* () {}, async function* () {}]) {
    const decline = () => unsupported(example.constructor.name);
    const value = new Proxy(example.constructor, { apply: decline, construct: decline });
    Object.defineProperty(Object.getPrototypeOf(example), 'constructor', { value });
  }
}

const builtInObjects = new Set<unknown>([globalThis]);

/** The keys of the browser's own objects, and their order, are not modelled. */
export function hasPortableKeys(value: unknown): boolean {
  if (builtInObjects.has(value)) return false;
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
  return kind === 'DOMStringMap' || !prototypes.has(kind);
}

function guardKeys(): void {
  for (const name of [...Object.keys(names.builtIn), ...prototypes.keys()]) {
    const owner = Reflect.get(globalThis, name);
    builtInObjects.add(owner).add(owner.prototype ?? owner);
  }
  const listsOwnKeys: Test = (_, [value]) => hasPortableKeys(value) && !(value instanceof Error);
  for (const key of ['keys', 'values', 'entries']) {
    intercept(Object, key, (list, _, [value]) => {
      if (value === null || value === undefined) throw portableTypeError('cannot convert to object');
      return hasPortableKeys(value) ? list(value) : unsupported(`Object.${key} of a browser object`);
    });
  }
  restrict(Object, 'Object', 'getOwnPropertyNames getOwnPropertyDescriptors getOwnPropertyDescriptor', listsOwnKeys);
  restrict(Reflect, 'Reflect', 'ownKeys getOwnPropertyDescriptor', listsOwnKeys);
}

export function guardBuiltIns(evaluate: Evaluate): void {
  for (const [name, [statics, members]] of Object.entries(names.builtIn)) {
    const owner = Reflect.get(globalThis, name);
    matchMembers(owner, name, splitWords(statics));
    if (owner.prototype) matchMembers(owner.prototype, name, splitWords(members));
  }
  guardNumbers();
  guardDates();
  guardText();
  guardFunctions(evaluate);
  guardKeys();
}
