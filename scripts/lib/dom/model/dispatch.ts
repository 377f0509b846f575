// Listeners, `on...` handlers and the path that an event takes.
import { fail } from '../page/result.ts';
import { create, events, type Occurrence, prevent, show, targetOf, windowTarget } from './events.ts';
import { domError, membersOf, prototypes, unsupported, words } from './interfaces.ts';
import { expose, hooks, type Item, type Listener, root, type Target } from './tree.ts';

/** Set by activation.ts. It runs before a click's listeners, and what it returns runs after them. */
export const activation = { begin: (_event: Occurrence): (() => void) | undefined => undefined };

// A browser fires these by itself, and the model does not.
const NOT_FIRED = new Set(words(
  'toggle beforetoggle close cancel error scroll scrollend select selectionchange hashchange popstate message ' +
    'unhandledrejection rejectionhandled formdata beforeunload DOMActivate DOMFocusIn DOMFocusOut',
));

let current: object | undefined;
export const currentEvent = (): object | undefined => current;

function notify(event: Occurrence, target: Target, capture: boolean): void {
  if (!target.listeners || event.stopped) return;
  event.current = target;
  event.phase = target === event.target ? 2 : capture ? 1 : 3;
  for (const listener of [...target.listeners]) {
    if (listener.type !== event.type || listener.capture !== capture || listener.removed || event.halted) continue;
    if (listener.once) unlisten(target, listener);
    const outer = current;
    current = event.face;
    try {
      const callback = listener.callback as EventListenerObject;
      if (typeof callback === 'function') Reflect.apply(callback, show(target), [event.face]);
      else callback.handleEvent(event.face as Event);
    } catch (error) {
      fail(error);
    }
    current = outer;
  }
}

function dispatch(target: Target, event: Occurrence): boolean {
  if (event.phase) throw domError('InvalidStateError', 'the event is already being dispatched');
  const path = [target];
  for (let node = (target as Item).parentNode; node; node = node.parentNode) path.push(node);
  if (path.at(-1) === root && event.type !== 'load') path.push(windowTarget);
  Object.assign(event, { target, path });
  const finish = event.kind === 'MouseEvent' || event.kind === 'PointerEvent' ? activation.begin(event) : undefined;
  for (let index = path.length - 1; index >= 0; index--) notify(event, path[index], true);
  for (const each of event.fields.bubbles ? path : [target]) notify(event, each, false);
  Object.assign(event, { current: undefined, phase: 0, path: [], stopped: false, halted: false });
  finish?.();
  return !event.prevented;
}

/** Fires an event as the browser itself would. */
export function fire(target: Item, kind: string, type: string, init: Record<string, unknown> = {}): boolean {
  const shown = Object.fromEntries(Object.entries(init).map(([key, value]) => [key, expose(value)]));
  return dispatch(target, Object.assign(create(kind, type, shown), { trusted: type !== 'click' }));
}

function listen(target: Target, listener: Listener): Listener {
  const { localName } = target as Item;
  // Pages send their own "toggle", "close" or "select" too, but never to the elements that fire them unasked.
  const own = /^(toggle|close|cancel|select)$/.test(listener.type) && !listener.capture &&
    !/^(details|dialog|input|textarea)$/.test(localName);
  const loads = listener.type === 'load' && /^(img|link|style|script)$/.test(localName);
  if ((NOT_FIRED.has(listener.type) && !own) || loads) unsupported(`the ${listener.type} event`);
  (target.listeners ??= []).push(listener);
  return listener;
}

function unlisten(target: Target, listener?: Listener): void {
  if (!listener) return;
  listener.removed = true;
  target.listeners = target.listeners!.filter((other) => other !== listener);
}

function describe(type: unknown, callback: unknown, options?: AddEventListenerOptions): Listener {
  if (!['function', 'object', 'undefined'].includes(typeof callback)) {
    throw new TypeError('a listener must be a function or an object');
  }
  const full = typeof options === 'object' && options ? options : { capture: !!options };
  if (full.passive && !/^(scroll|wheel|touch)/.test(`${type}`)) unsupported('passive listeners');
  return { type: `${type}`, callback, capture: !!full.capture, once: !!full.once };
}

const same = (target: Target, { type, callback, capture }: Listener) =>
  target.listeners?.find((other) => other.type === type && other.callback === callback && other.capture === capture);

Object.defineProperties(
  prototypes.get('EventTarget'),
  Object.getOwnPropertyDescriptors({
    addEventListener(...values: Parameters<typeof describe>) {
      if (values.length < 2) throw new TypeError('addEventListener needs 2 arguments');
      const listener = describe(...values);
      if (listener.callback && !same(targetOf(this), listener)) listen(targetOf(this), listener);
    },
    removeEventListener(...values: Parameters<typeof describe>) {
      if (values.length < 2) throw new TypeError('removeEventListener needs 2 arguments');
      unlisten(targetOf(this), same(targetOf(this), describe(...values)));
    },
    dispatchEvent(face: unknown) {
      return dispatch(targetOf(this), Object.assign(events.of(face), { trusted: false }));
    },
  }),
);

function setHandler(target: Target, type: string, value: unknown): void {
  const handlers = target.handlers ??= new Map();
  const old = handlers.get(type);
  if (typeof value !== 'function') {
    handlers.delete(type);
    return unlisten(target, old?.listener);
  }
  const callback = (face: object) => {
    if (Reflect.apply(handlers.get(type).value, show(target), [face]) === false) prevent(events.of(face));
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
  if (element.localName === 'body' && !/click|key|mouse/.test(name)) unsupported(`<body ${name}>`);
  const source = element.attrs.get(name);
  const handler = function (this: unknown, event: unknown) {
    const scopes = 'with (document) with (this.form ?? {}) with (this)';
    return Function(`${scopes} return function (event) {${source}\n}`).call(this).call(this, event);
  };
  setHandler(element, name.slice(2), source === undefined ? null : handler);
});
