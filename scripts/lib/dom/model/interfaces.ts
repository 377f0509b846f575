// The browser's classes, as an answer sees them. Every member that Chromium has starts as a trap that ends the run as
// `ungradable`; the other files replace the traps that they model. So nothing is ever silently missing.
import { result } from '../page/result.ts';
import names from './names.json' with { type: 'json' };

export function unsupported(feature: string): never {
  result.unsupported ??= feature.slice(0, 120);
  throw new Error(`${feature} is not modelled`);
}

export function trap(object: object, key: string, feature: string): void {
  const spring = () => unsupported(feature);
  Object.defineProperty(object, key, { get: spring, set: spring, configurable: true });
}

export const domError = (name: string, message: string): Error => Object.assign(new Error(message), { name });
export const words = (text: string): string[] => text.match(/[^\t\n\f\r ]+/g) ?? [];
export const textOrEmpty = (value: unknown): string => value === null ? '' : `${value}`;

type Construct = (prototype: object, ...values: never[]) => object;
export const constructors = new Map<string, Construct>();
export const prototypes = new Map<string, object>();

/** Chromium's members of one interface, without the inherited ones. */
export const membersOf = (name: string): string[] => words((names.interfaces as Record<string, string[]>)[name][1]);

for (const [name, [parent, members, statics]] of Object.entries(names.interfaces)) {
  const Interface = function (...values: never[]) {
    return (constructors.get(name) ?? unsupported(`new ${name}`))(new.target.prototype, ...values);
  };
  const prototype = Object.create(prototypes.get(parent) ?? Object.prototype);
  for (const key of words(members)) if (key !== 'constructor') trap(prototype, key, `${name}.${key}`);
  for (const key of words(statics)) if (!(key in Interface)) trap(Interface, key, `${name}.${key}`);
  Object.defineProperties(prototype, {
    constructor: { value: Interface, writable: true, configurable: true },
    [Symbol.toStringTag]: { value: name },
  });
  Object.defineProperties(Interface, { name: { value: name }, prototype: { value: prototype } });
  Object.defineProperty(globalThis, name, { value: Interface, writable: true, configurable: true });
  prototypes.set(name, prototype);
}

/** Objects of one kind. An answer holds only faces; the state behind each stays out of its reach. */
export class Family<State> {
  #states = new WeakMap<object, State>();
  #expose: (value: unknown) => unknown;

  constructor(expose = (value: unknown) => value) {
    this.#expose = expose;
  }

  has = (face: unknown): boolean => this.#states.has(face as object);

  of = (face: unknown): State => {
    const state = this.#states.get((face ?? undefined) as object);
    if (state === undefined) throw new TypeError('the value is not of the expected type');
    return state;
  };

  make(name: string, state: State, handler?: ProxyHandler<object>): object {
    const face = Object.create(prototypes.get(name)!);
    return this.bind(handler ? new Proxy(face, handler) : face, state);
  }

  bind(face: object, state: State): object {
    this.#states.set(face, state);
    return face;
  }

  /** Models members of the named interfaces. Inside them, `this` is the state. */
  implement(interfaces: string, members: object & ThisType<State>): void {
    const states = this.#states;
    const expose = this.#expose;
    const adapt = (inner?: (...values: unknown[]) => unknown) =>
      inner && function (this: object, ...values: unknown[]) {
        const state = states.get(this ?? globalThis);
        if (state === undefined) throw new TypeError('Illegal invocation');
        return expose(inner.apply(state, values));
      };
    for (const [key, { get, set, value }] of Object.entries(Object.getOwnPropertyDescriptors(members))) {
      const descriptor = value ? { value: adapt(value), writable: true } : { get: adapt(get), set: adapt(set) };
      for (const name of words(interfaces)) {
        const prototype = prototypes.get(name)!;
        // A setter that Chromium has must not be lost by modelling only the getter.
        const kept = get && !set && WRITABLE.has(key) && { set: () => unsupported(`setting ${name}.${key}`) };
        Object.defineProperty(prototype, key, { ...descriptor, ...kept, configurable: true, enumerable: true });
      }
    }
  }
}

const WRITABLE = new Set(words('body tHead tFoot caption'));
