// The harness shares its realm with the answer, so the built-ins that it relies on must not change.

const ERRORS = ['Error', 'TypeError', 'RangeError', 'SyntaxError', 'ReferenceError'] as const;
export const FROZEN = [
  ...ERRORS,
  ...'Object Function Array String Number Boolean Symbol RegExp Map Set WeakMap WeakSet'.split(' '),
  ...'Promise Proxy Reflect JSON Math'.split(' '),
];

/** A frozen prototype would also forbid `object.toString = ...` on everything that inherits from it. */
function allowOverriding(prototype: object, names: string[]): void {
  for (const name of names) {
    const value = Reflect.get(prototype, name);
    freeze(value);
    Object.defineProperty(prototype, name, {
      get: () => value,
      set(own) {
        Reflect.defineProperty(this, name, { value: own, writable: true, enumerable: true, configurable: true });
      },
    });
  }
}

const seen = new Set<unknown>();
const reached: object[] = [];
function freeze(value: unknown): void {
  if (Object(value) !== value || seen.has(value)) return;
  seen.add(value);
  reached.push(value as object);
}

export function lockDown(): void {
  allowOverriding(Object.prototype, ['constructor', 'toString', 'toLocaleString', 'valueOf', 'hasOwnProperty']);
  allowOverriding(Function.prototype, ['toString']);
  for (const name of ERRORS) allowOverriding(globalThis[name].prototype, ['name', 'message', 'constructor']);
  for (const name of FROZEN) {
    Object.defineProperty(globalThis, name, { writable: false, configurable: false });
    freeze(Reflect.get(globalThis, name));
  }
  const iterators = [[].keys(), new Map().keys(), new Set().keys(), ''[Symbol.iterator](), ''.matchAll(/./g)];
  for (const hidden of [...iterators, function* () {}]) freeze(Object.getPrototypeOf(hidden));
  for (const object of reached) {
    Object.freeze(object);
    freeze(Object.getPrototypeOf(object));
    for (const key of Reflect.ownKeys(object)) freeze(Object.getOwnPropertyDescriptor(object, key)!.value);
  }
}
