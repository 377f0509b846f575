type Method = (...values: unknown[]) => unknown;

/** Puts `apply` in front of a built-in method, which keeps its name and length. */
export function intercept(
  owner: object,
  key: string,
  apply: (method: Method, self: never, values: unknown[]) => unknown,
): void {
  Object.defineProperty(owner, key, { value: new Proxy(Reflect.get(owner, key), { apply }) });
}

/** Puts `construct` in front of a global constructor, whether it is called with `new` or without. */
export function interceptConstructor(name: string, construct: (make: () => object, values: unknown[]) => object): void {
  const Real = Reflect.get(globalThis, name);
  const Guarded = new Proxy(Real, {
    construct: (_, values, target) => construct(() => Reflect.construct(Real, values, target), values),
    apply: (_, self, values) => construct(() => Reflect.apply(Real, self, values), values),
  });
  Real.prototype.constructor = Guarded;
  Reflect.set(globalThis, name, Guarded);
}
