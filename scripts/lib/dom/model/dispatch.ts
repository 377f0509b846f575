// Listeners, `on...` handlers and the path that an event takes.
import { fail } from '../page/result.ts';
import { createEvent, events, type EventState, prevent, targetOf, targetWrapper, windowTarget } from './events.ts';
import { membersOf, prototypes, splitWords } from './interfaces.ts';
import { hooks, type Listener, root, type Target, toWrapper, type TreeNode } from './tree.ts';
import { unsupported } from './unsupported.ts';

/** Set by activation.ts. It runs before a click's listeners, and what it returns runs after them. */
export const activation = { begin: (_event: EventState): (() => void) | undefined => undefined };

// Chromium fires these by itself, or treats their listeners specially, and the model does not.
const UNSUPPORTED_EVENTS = new Set(splitWords(
  'error scroll scrollend resize select selectstart selectionchange hashchange popstate message unhandledrejection ' +
    'rejectionhandled formdata beforeunload unload pagehide pageshow pagereveal visibilitychange wheel mousewheel ' +
    'touchstart touchmove securitypolicyviolation transitioncancel animationcancel animationiteration DOMActivate ' +
    'DOMFocusIn DOMFocusOut',
));

let current: object | undefined;
export const currentEvent = (): object | undefined => current;

function notify(event: EventState, target: Target, capture: boolean): void {
  if (!target.listeners || event.stopped) return;
  event.current = target;
  event.phase = target === event.target ? 2 : capture ? 1 : 3;
  for (const listener of [...target.listeners]) {
    if (listener.type !== event.type || listener.capture !== capture || listener.removed || event.stoppedAtOnce) {
      continue;
    }
    if (listener.once) unlisten(target, listener);
    const outer = current;
    current = event.wrapper;
    try {
      const callback = listener.callback as EventListenerObject;
      if (typeof callback === 'function') Reflect.apply(callback, targetWrapper(target), [event.wrapper]);
      else callback.handleEvent(event.wrapper as Event);
    } catch (error) {
      fail(error);
    }
    current = outer;
  }
}

function dispatch(target: Target, event: EventState): boolean {
  if (event.phase) unsupported('dispatching an event during its own dispatch');
  const path = [target];
  for (let node = (target as TreeNode).parentNode; node; node = node.parentNode) path.push(node);
  if (path.at(-1) === root && event.type !== 'load') path.push(windowTarget);
  Object.assign(event, { target, path });
  const finish = event.kind === 'MouseEvent' || event.kind === 'PointerEvent' ? activation.begin(event) : undefined;
  for (let index = path.length - 1; index >= 0; index--) notify(event, path[index], true);
  for (const each of event.fields.bubbles ? path : [target]) notify(event, each, false);
  Object.assign(event, { current: undefined, phase: 0, path: [], stopped: false, stoppedAtOnce: false });
  finish?.();
  return !event.prevented;
}

/** Fires an event as the browser itself would. */
export function fire(target: TreeNode, kind: string, type: string, init: Record<string, unknown> = {}): boolean {
  const wrapped = Object.fromEntries(Object.entries(init).map(([key, value]) => [key, toWrapper(value)]));
  return dispatch(target, Object.assign(createEvent(kind, type, wrapped), { trusted: type !== 'click' }));
}

function listen(target: Target, listener: Listener): Listener {
  const { type, capture } = listener;
  const hearsLoading = type === 'load' && (capture || /^(img|style|script)$/.test((target as TreeNode).localName));
  if (UNSUPPORTED_EVENTS.has(type) || type.startsWith('webkit') || hearsLoading) unsupported(`the ${type} event`);
  (target.listeners ??= []).push(listener);
  return listener;
}

function unlisten(target: Target, listener?: Listener): void {
  if (!listener) return;
  listener.removed = true;
  target.listeners = target.listeners!.filter((other) => other !== listener);
}

function toListener(type: unknown, callback: unknown, options?: AddEventListenerOptions | boolean): Listener {
  if (Object(callback) !== callback && callback !== undefined) unsupported('a listener that is not a function');
  const { capture, once, passive, signal } = Object(options) === options
    ? options as AddEventListenerOptions
    : { capture: options } as AddEventListenerOptions;
  if (passive || signal !== undefined) unsupported('the passive and signal options of a listener');
  return { type: `${type}`, callback, capture: !!capture, once: !!once };
}

const findListener = (target: Target, { type, callback, capture }: Listener): Listener | undefined =>
  target.listeners?.find((other) => other.type === type && other.callback === callback && other.capture === capture);

Object.defineProperties(
  prototypes.get('EventTarget'),
  Object.getOwnPropertyDescriptors({
    addEventListener(...values: Parameters<typeof toListener>) {
      if (values.length < 2) unsupported('addEventListener with too few arguments');
      const listener = toListener(...values);
      if (listener.callback && !findListener(targetOf(this), listener)) listen(targetOf(this), listener);
    },
    removeEventListener(...values: Parameters<typeof toListener>) {
      if (values.length < 2) unsupported('removeEventListener with too few arguments');
      unlisten(targetOf(this), findListener(targetOf(this), toListener(...values)));
    },
    dispatchEvent(wrapper: unknown) {
      return dispatch(targetOf(this), Object.assign(events.of(wrapper), { trusted: false }));
    },
  }),
);

function setHandler(target: Target, type: string, value: unknown): void {
  const handlers = target.handlers ??= new Map();
  const old = handlers.get(type);
  if (typeof value === 'object' && value) unsupported(`an object as on${type}`);
  if ((target as TreeNode).localName === 'body' && !/click|key/.test(type)) unsupported(`on${type} of <body>`);
  if (typeof value !== 'function') {
    handlers.delete(type);
    return unlisten(target, old?.listener);
  }
  const callback = (wrapper: object) => {
    if (Reflect.apply(handlers.get(type).value, targetWrapper(target), [wrapper]) === false) {
      prevent(events.of(wrapper));
    }
  };
  handlers.set(type, {
    value,
    listener: old?.listener ?? listen(target, { type, callback, capture: false, once: false }),
  });
}

export function defineHandler(owner: object, key: string): void {
  Object.defineProperty(owner, key, {
    configurable: true,
    get() {
      return targetOf(this).handlers?.get(key.slice(2))?.value ?? null;
    },
    set(value) {
      setHandler(targetOf(this), key.slice(2), value);
    },
  });
}

const handlersOf = (name: string) => membersOf(name).filter((key) => key.startsWith('on'));
for (const name of ['HTMLElement', 'SVGElement', 'Document']) {
  for (const key of handlersOf(name)) defineHandler(prototypes.get(name)!, key);
}

const INLINE = new Set([...handlersOf('HTMLElement'), 'onfocusin', 'onfocusout']);
hooks.attribute.push((element, name) => {
  if (!INLINE.has(name)) return;
  const source = element.attrs.get(name);
  const handler = function (this: unknown, event: unknown) {
    const scopes = 'with (document) with (this.form ?? {}) with (this)';
    return Function(`${scopes} return function (event) {${source}\n}`).call(this).call(this, event);
  };
  setHandler(element, name.slice(2), source === undefined ? null : handler);
});
