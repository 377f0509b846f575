// Keeps what QuickJS says in its exceptions away from the page, since V8 says something else or does not throw at all.
import { markUnsupported, unsupported } from '../model/unsupported.ts';
import { result } from '../page/result.ts';
import { OVER_MODEL_LIMITS } from '../protocol.ts';
import { intercept, interceptConstructor } from './intercept.ts';

const ERROR_SUBCLASSES = ['Type', 'Range', 'Syntax', 'Reference', 'Eval', 'URI', 'Aggregate'].map((kind) =>
  `${kind}Error`
);
const madeByScripts = new WeakSet<object>();
/** Errors that QuickJS threw and V8 would throw too, each with QuickJS's message. */
const messages = new WeakMap<object, string>();

function hideText(error: Error): void {
  messages.set(error, error.message);
  markUnsupported(error, 'message', 'the message of a built-in error');
  markUnsupported(error, 'stack', 'the stack of an error');
}

/** For a guard to throw where both engines do. */
export function portableTypeError(message: string): Error {
  const error = new TypeError(message);
  hideText(error);
  return error;
}

/** Called with every exception before a script sees it. */
export function inspectThrown(error: unknown): void {
  // QuickJS throws null when it has no memory left for an error.
  if (error === null) unsupported(OVER_MODEL_LIMITS);
  if (!(error instanceof Error) || madeByScripts.has(error) || messages.has(error)) return;
  // An object that only inherits from an error was made by a script.
  if (Object.prototype.toString.call(error) !== '[object Error]') return;
  if (error.name === 'InternalError') unsupported(OVER_MODEL_LIMITS);
  // The engines have different limits on sizes, and accept different syntax.
  if (error.name !== 'TypeError' && error.name !== 'ReferenceError') unsupported(`a built-in ${error.name}`);
  const thrower = error.stack?.split('\n').find((frame) => !frame.includes('(native)'));
  if (!thrower?.includes('page-script')) unsupported('a browser or built-in function in a way that throws');
  hideText(error);
}

/** What the harness may print of an exception. */
export function printable(error: unknown): unknown {
  try {
    inspectThrown(error);
  } catch {
    // Either the reason is recorded already, or the stack was too full to look.
    result.unsupported ??= OVER_MODEL_LIMITS;
  }
  return messages.has(error as Error) ? `${(error as Error).name}: ${messages.get(error as Error)}` : error;
}

/** Reads a member for the console, where the text of an error does no harm. */
export function readForLog(owner: Error, key: 'message' | 'stack'): unknown {
  if (key === 'message') return messages.get(owner) ?? owner.message;
  return messages.has(owner) || madeByScripts.has(owner) ? '' : owner.stack;
}

export function guardErrors(): void {
  for (const name of ['Error', ...ERROR_SUBCLASSES]) {
    interceptConstructor(name, (make) => {
      const error = make();
      madeByScripts.add(error);
      markUnsupported(error, 'stack', 'the stack of an error');
      return error;
    });
  }
  for (const name of ERROR_SUBCLASSES) Object.setPrototypeOf(Reflect.get(globalThis, name), Error);

  intercept(Promise.prototype, 'then', (then, promise, [onValue, onError]) => {
    if (typeof onError !== 'function') return then.call(promise, onValue);
    return then.call(promise, onValue, (error: unknown) => {
      inspectThrown(error);
      return onError(error);
    });
  });

  intercept(JSON, 'parse', (parse, _, [text, reviver]) => {
    if (reviver) unsupported('JSON.parse with a reviver');
    const source = `${text}`;
    try {
      return parse(source);
    } catch (error) {
      if (error instanceof SyntaxError && !error.message.includes('stack overflow')) hideText(error);
      throw error;
    }
  });
}
