// The harness shares its realm with the answer, so the built-ins that it relies on must not change.

// These are captured because QuickJS's guards replace them.
const { getOwnPropertyDescriptor, ownKeys } = Reflect;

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
    enqueue(value);
    Object.defineProperty(prototype, name, {
      get: () => value,
      set(own) {
        Reflect.defineProperty(this, name, { value: own, writable: true, enumerable: true, configurable: true });
      },
    });
  }
}

const toFreeze = new Set<object>();
function enqueue(value: unknown): void {
  if (Object(value) === value) toFreeze.add(value as object);
}

export function freezeBuiltIns(): void {
  allowOverriding(Object.prototype, ['constructor', 'toString', 'toLocaleString', 'valueOf', 'hasOwnProperty']);
  allowOverriding(Function.prototype, ['toString']);
  for (const name of ERRORS) allowOverriding(globalThis[name].prototype, ['name', 'message', 'constructor']);
  for (const name of FROZEN) {
    Object.defineProperty(globalThis, name, { writable: false, configurable: false });
    enqueue(Reflect.get(globalThis, name));
  }
  const iterators = [[].keys(), new Map().keys(), new Set().keys(), ''[Symbol.iterator](), ''.matchAll(/./g)];
  for (const hidden of [...iterators, function* () {}]) enqueue(Object.getPrototypeOf(hidden));
  for (const object of toFreeze) {
    Object.freeze(object);
    enqueue(Object.getPrototypeOf(object));
    for (const key of ownKeys(object)) enqueue(getOwnPropertyDescriptor(object, key)!.value);
  }
}
