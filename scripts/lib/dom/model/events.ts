// Event objects, and the things that they are sent to.
import { constructors, prototypes, WrapperMap } from './interfaces.ts';
import { nodes, type Target, type TreeNode, wrapperOf } from './tree.ts';
import { unsupported } from './unsupported.ts';

export type EventState = {
  wrapper: object;
  kind: string;
  type: string;
  fields: Record<string, unknown>;
  trusted?: boolean;
  target?: Target;
  current?: Target;
  path: Target[];
  phase: number;
  prevented?: boolean;
  stopped?: boolean;
  stoppedAtOnce?: boolean;
};

export const events = new WrapperMap<EventState>();
export const windowTarget: Target = { wrapper: globalThis };
const targets = new WrapperMap<Target>();
targets.bind(globalThis, windowTarget);
export const targetOf = (wrapper: unknown = globalThis): Target =>
  targets.has(wrapper) ? targets.of(wrapper) : nodes.of(wrapper);

export function targetWrapper(target?: Target): object | null {
  if (!target) return null;
  return target.wrapper ?? wrapperOf(target as TreeNode);
}

const MODIFIERS = { ctrlKey: false, shiftKey: false, altKey: false, metaKey: false };
const FIELDS: Record<string, Record<string, unknown>> = {
  Event: { bubbles: false, cancelable: false, composed: false },
  CustomEvent: { detail: null },
  UIEvent: { detail: 0 },
  MouseEvent: { ...MODIFIERS, button: 0, buttons: 0, relatedTarget: null },
  PointerEvent: {},
  KeyboardEvent: { ...MODIFIERS, key: '', code: '', keyCode: 0, charCode: 0, repeat: false, isComposing: false },
  InputEvent: { data: null, inputType: '', isComposing: false },
  FocusEvent: { relatedTarget: null },
  SubmitEvent: { submitter: null },
};
const fieldsOf = (kind: string): Record<string, unknown> =>
  kind in FIELDS
    ? { ...FIELDS[kind], ...fieldsOf(Object.getPrototypeOf(prototypes.get(kind))[Symbol.toStringTag]) }
    : {};
const DEFAULTS = new Map(Object.keys(FIELDS).map((kind) => [kind, Object.entries(fieldsOf(kind))]));

/** Converts a field of an event's options to the type of its default. */
function convert(given: unknown, usual: unknown): unknown {
  if (given === undefined) return usual;
  if (typeof usual === 'boolean') return Boolean(given);
  if (typeof usual === 'number') return Number(given) | 0;
  return typeof usual === 'string' ? `${given}` : given;
}

export function createEvent(
  kind: string,
  type: string,
  init: Record<string, unknown>,
  prototype = prototypes.get(kind)!,
): EventState {
  const fields = Object.fromEntries(DEFAULTS.get(kind)!.map(([key, usual]) => [key, convert(init[key], usual)]));
  const event: EventState = { wrapper: Object.create(prototype), kind, type, fields, path: [], phase: 0 };
  Object.defineProperty(event.wrapper, 'isTrusted', { get: () => !!event.trusted, enumerable: true });
  events.bind(event.wrapper, event);
  return event;
}

function eventGetters(interfaces: string, members: Record<string, (event: EventState) => unknown>): void {
  for (const [key, get] of Object.entries(members)) {
    events.implement(interfaces, {
      get [key]() {
        return get(this);
      },
    });
  }
}

for (const [kind, fields] of Object.entries(FIELDS)) {
  constructors.set(kind, (prototype, type, init: Record<string, unknown> = {}) => {
    if (typeof type !== 'string' || typeof init !== 'object' || init.relatedTarget || init.view || init.submitter) {
      unsupported(`these arguments of new ${kind}`);
    }
    if (kind === 'InputEvent' && typeof (init.data ?? '') !== 'string') unsupported('input data that is not text');
    return createEvent(kind, type, init, prototype).wrapper;
  });
  for (const key of Object.keys(fields)) eventGetters(kind, { [key]: (event) => event.fields[key] });
}
constructors.set('EventTarget', (prototype) => {
  const wrapper = Object.create(prototype);
  return targets.bind(wrapper, { wrapper });
});
eventGetters('KeyboardEvent', { which: (event) => event.fields.keyCode });
eventGetters('Event', {
  type: (event) => event.type,
  target: (event) => targetWrapper(event.target),
  currentTarget: (event) => targetWrapper(event.current),
  eventPhase: (event) => event.phase,
  defaultPrevented: (event) => !!event.prevented,
});

export function prevent(event: EventState): void {
  if (event.fields.cancelable) event.prevented = true;
}

events.implement('Event', {
  composedPath() {
    return this.path.map(targetWrapper);
  },
  preventDefault() {
    prevent(this);
  },
  stopPropagation() {
    this.stopped = true;
  },
  stopImmediatePropagation() {
    this.stopped = true;
    this.stoppedAtOnce = true;
  },
});
