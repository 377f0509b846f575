// The browser's classes, as an answer sees them. Every member that Chromium has starts as unsupported, and the other
// files replace the ones that they model. So no member is ever silently missing.
import names from './names.json' with { type: 'json' };
import { markUnsupported, unsupported } from './unsupported.ts';

export const splitWords = (text: string): string[] => text.match(/[^\t\n\f\r ]+/g) ?? [];
export const textOrEmpty = (value: unknown): string => value === null ? '' : `${value}`;

type Construct = (prototype: object, ...values: never[]) => object;
export const constructors = new Map<string, Construct>();
export const prototypes = new Map<string, object>();

/** Chromium's members of one interface, without the inherited ones. */
export const membersOf = (name: string): string[] =>
  splitWords((names.interfaces as Record<string, string[]>)[name][1]);

for (const [name, [parent, members, statics]] of Object.entries(names.interfaces)) {
  const Interface = function (...values: never[]) {
    const construct = constructors.get(name) ?? unsupported(`new ${name}`);
    return construct(new.target.prototype, ...values);
  };
  const prototype = Object.create(prototypes.get(parent) ?? Object.prototype);
  for (const key of splitWords(members)) markUnsupported(prototype, key, `${name}.${key}`);
  for (const key of splitWords(statics)) if (!(key in Interface)) markUnsupported(Interface, key, `${name}.${key}`);
  if (splitWords(members).includes('length')) markUnsupported(prototype, Symbol.iterator, `iterating over ${name}`);
  Object.defineProperties(prototype, {
    constructor: { value: Interface, writable: true, configurable: true },
    [Symbol.toStringTag]: { value: name },
  });
  Object.defineProperties(Interface, { name: { value: name }, prototype: { value: prototype } });
  if (parent) Object.setPrototypeOf(Interface, Reflect.get(globalThis, parent));
  Object.defineProperty(globalThis, name, { value: Interface, writable: true, configurable: true });
  prototypes.set(name, prototype);
}

/** Maps the wrappers that an answer holds to the state behind them, which stays out of its reach. */
export class WrapperMap<State> {
  #states = new WeakMap<object, State>();
  #toWrapper: (value: unknown) => unknown;

  constructor(toWrapper = (value: unknown) => value) {
    this.#toWrapper = toWrapper;
  }

  has = (wrapper: unknown): boolean => this.#states.has(wrapper as object);
  of = (wrapper: unknown): State => this.#states.get(wrapper as object) ?? unsupported('a value of the wrong type');

  make(name: string, state: State, handler?: ProxyHandler<object>): object {
    const wrapper = Object.create(prototypes.get(name)!);
    return this.bind(handler ? new Proxy(wrapper, handler) : wrapper, state);
  }

  bind(wrapper: object, state: State): object {
    this.#states.set(wrapper, state);
    return wrapper;
  }

  /** Models members of the named interfaces. Inside them, `this` is the state. */
  implement(interfaces: string, members: object & ThisType<State>): void {
    const [stateOf, toWrapper] = [this.of, this.#toWrapper];
    for (const [key, { get, set, value }] of Object.entries(Object.getOwnPropertyDescriptors(members))) {
      const adapt = (member: (...values: unknown[]) => unknown) =>
        function (this: object, ...values: unknown[]) {
          if (values.length < member.length) unsupported(`${key} with too few arguments`);
          return toWrapper(member.apply(stateOf(this), values));
        };
      const descriptor = value
        ? { value: adapt(value), writable: true }
        : { get: adapt(get!), set: set ? adapt(set) : () => unsupported(`setting ${key}`) };
      for (const name of splitWords(interfaces)) {
        Object.defineProperty(prototypes.get(name), key, { ...descriptor, configurable: true });
      }
    }
  }
}
