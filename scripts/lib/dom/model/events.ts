// Event objects, and the things that they are sent to.
import { constructors, Family, prototypes } from './interfaces.ts';
import { faceOf, type Item, nodes, type Target } from './tree.ts';

export type Occurrence = {
  face: object;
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
  halted?: boolean;
};

export const events = new Family<Occurrence>();
export const windowTarget: Target = { face: globalThis };
const targets = new Family<Target>();
targets.bind(globalThis, windowTarget);
export const targetOf = (face: unknown = globalThis): Target => targets.has(face) ? targets.of(face) : nodes.of(face);
export const show = (target?: Target) => target ? target.face ?? faceOf(target as Item) : null;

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

export function create(kind: string, type: string, init: Record<string, unknown>, prototype = prototypes.get(kind)!) {
  const fields: Record<string, unknown> = {};
  for (const [key, usual] of DEFAULTS.get(kind)!) {
    const given = init[key] ?? usual;
    fields[key] = usual === null ? given : usual === false ? !!given : usual === 0 ? Number(given) | 0 : `${given}`;
  }
  const event: Occurrence = { face: Object.create(prototype), kind, type, fields, path: [], phase: 0 };
  events.bind(event.face, event);
  return event;
}

function read(interfaces: string, members: Record<string, (event: Occurrence) => unknown>): void {
  for (const [key, get] of Object.entries(members)) {
    events.implement(interfaces, {
      get [key]() {
        return get(this);
      },
    });
  }
}

for (const [kind, fields] of Object.entries(FIELDS)) {
  constructors.set(kind, (prototype, type, init) => create(kind, `${type}`, init ?? {}, prototype).face);
  for (const key of Object.keys(fields)) read(kind, { [key]: (event) => event.fields[key] });
}
constructors.set('EventTarget', (prototype) => {
  const face = Object.create(prototype);
  return targets.bind(face, { face });
});
read('KeyboardEvent', { which: (event) => event.fields.keyCode });
read('Event', {
  type: (event) => event.type,
  isTrusted: (event) => !!event.trusted,
  target: (event) => show(event.target),
  srcElement: (event) => show(event.target),
  currentTarget: (event) => show(event.current),
  eventPhase: (event) => event.phase,
  defaultPrevented: (event) => !!event.prevented,
});
export const prevent = (event: Occurrence) => void (event.prevented ||= !!event.fields.cancelable);
events.implement('Event', {
  composedPath() {
    return this.path.map(show);
  },
  preventDefault() {
    prevent(this);
  },
  stopPropagation() {
    this.stopped = true;
  },
  stopImmediatePropagation() {
    this.stopped = this.halted = true;
  },
});
