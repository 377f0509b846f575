// How the model declines: it records the first feature that it does not cover, and the run gives no verdict.
import { result } from '../page/result.ts';

/** The record stays even if the page catches the exception. */
export function unsupported(feature: string): never {
  result.unsupported ??= feature.slice(0, 120);
  throw new Error(`${feature} is not modelled`);
}

/** Makes reading or writing a member unsupported. */
export function markUnsupported(owner: object, key: PropertyKey, feature: string): void {
  const decline = () => unsupported(feature);
  Object.defineProperty(owner, key, { get: decline, set: decline, configurable: true });
}
