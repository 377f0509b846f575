// Submitting, resetting and reading forms.
import { group, isIndex, liveList } from './collections.ts';
import {
  controlsOf,
  isChecked,
  isDisabled,
  isField,
  isTickable,
  optionsOf,
  settle,
  tick,
  typeOf,
  valueOf,
} from './controls.ts';
import { fire } from './dispatch.ts';
import { FIELDS } from './fields.ts';
import { isFocusable, moveFocus } from './focus.ts';
import { constructors, Family, prototypes, unsupported } from './interfaces.ts';
import { methods, readers } from './members.ts';
import { changes, expose, hooks, is, type Item, nodes } from './tree.ts';
import { isInvalid, isValidated, validityOf } from './validity.ts';

function validate(fields: Item[], report: boolean): boolean {
  const invalid = fields.filter(isInvalid);
  const unhandled = invalid.filter((field) => fire(field, 'Event', 'invalid', { cancelable: true }));
  const first = report && unhandled.find(isFocusable);
  if (first) moveFocus(first);
  return !invalid.length;
}

export function submit(form: Item, submitter: Item | null): void {
  if (!form.isConnected || form.busy) return;
  if (form.attrs.get('method') === 'dialog' || submitter?.attrs.has('formmethod')) unsupported('method="dialog"');
  const unchecked = form.attrs.has('novalidate') || submitter?.attrs.has('formnovalidate');
  form.busy = true;
  if (unchecked || validate(controlsOf(form), true)) {
    fire(form, 'SubmitEvent', 'submit', { bubbles: true, cancelable: true, submitter });
  }
  form.busy = false;
}

export function reset(form: Item): void {
  if (form.dirty) return;
  form.dirty = true;
  const allowed = fire(form, 'Event', 'reset', { bubbles: true, cancelable: true });
  form.dirty = false;
  for (const control of allowed ? controlsOf(form) : []) {
    if (is(control, 'output')) unsupported('resetting an <output>');
    Object.assign(control, { typed: undefined, dirty: false });
    if (is(control, 'input')) tick(control, control.attrs.has('checked'));
    if (!is(control, 'select')) continue;
    for (const option of optionsOf(control)) Object.assign(option, { on: option.attrs.has('selected'), dirty: false });
    control.mixed = false;
    settle(control);
  }
  changes.count++;
}

readers('HTMLFormElement', {
  elements: (form) => liveList('HTMLFormControlsCollection', () => controlsOf(form)),
  length: (form) => controlsOf(form).length,
});
methods('HTMLFormElement', {
  // The harness replaces this one on both engines.
  submit() {},
  reset: (form) => reset(form),
  requestSubmit: (form, button = null as never) => submit(form, button && nodes.of(button)),
  checkValidity: (form) => validate(controlsOf(form), false),
  reportValidity: (form) => validate(controlsOf(form), true),
});
Object.defineProperty(prototypes.get('HTMLFormElement'), Symbol.iterator, { value: Array.prototype.values });
// A control's name hides even the form's own members: `form.name`, `form.reset`.
hooks.exotic.set('form', (form) => {
  const find = (key: string | symbol) =>
    typeof key === 'symbol'
      ? undefined
      : isIndex(key)
      ? controlsOf(form)[Number(key)]
      : group(() => controlsOf(form), key);
  return {
    get: (target, key, face) => expose(find(key)) ?? Reflect.get(target, key, face),
    has: (target, key) => key in target || !!find(key),
    ownKeys: () => unsupported("listing a form's keys"),
  };
});

const validities = new Family<Item>();
for (
  const key
    of 'valueMissing typeMismatch patternMismatch rangeUnderflow rangeOverflow stepMismatch customError tooLong tooShort badInput valid'
      .split(' ')
) {
  validities.implement('ValidityState', {
    get [key]() {
      const flags = validityOf(this);
      return key === 'valid' ? !Object.values(flags).includes(true) : flags[key];
    },
  });
}
readers(FIELDS, {
  validity: (field) => validities.make('ValidityState', field),
  willValidate: isValidated,
  validationMessage: (field) =>
    isInvalid(field) ? field.complaint || unsupported("the browser's validationMessage") : '',
});
methods(FIELDS, {
  checkValidity: (field) => validate([field], false),
  reportValidity: (field) => validate([field], true),
  setCustomValidity: (field, message) => void (field.complaint = `${message}`),
});

type Entries = { pairs: [string, string][] };
const data = new Family<Entries>();

function pairsOf(field: Item): [string, string][] {
  const name = field.attrs.get('name');
  if (!name || !isField(field) || isDisabled(field) || /^(submit|reset|button|image)$/.test(typeOf(field))) return [];
  if (typeOf(field) === 'file') unsupported('files in FormData');
  if (isTickable(field) && !field.on) return [];
  const sources = is(field, 'select')
    ? optionsOf(field).filter((option) => isChecked(option) && !isDisabled(option))
    : [field];
  return sources.map((source) => [name, valueOf(source)]);
}

constructors.set('FormData', (prototype, form?: unknown, submitter?: unknown) => {
  if (submitter) unsupported('FormData with a submitter');
  if (form !== undefined && !is(nodes.of(form), 'form')) throw new TypeError('FormData takes a form');
  return data.bind(Object.create(prototype), { pairs: form ? controlsOf(nodes.of(form)).flatMap(pairsOf) : [] });
});
const valuesOf = ({ pairs }: Entries, name: unknown) =>
  pairs.filter(([key]) => key === `${name}`).map(([, value]) => value);
data.implement('FormData', {
  get(name: unknown) {
    return valuesOf(this, name)[0] ?? null;
  },
  getAll(name: unknown) {
    return valuesOf(this, name);
  },
  has(name: unknown) {
    return valuesOf(this, name).length > 0;
  },
  append(name: unknown, value: unknown) {
    this.pairs.push([`${name}`, `${value}`]);
  },
  entries() {
    return this.pairs.map((pair) => [...pair]).values();
  },
  keys() {
    return this.pairs.map(([key]) => key).values();
  },
  values() {
    return this.pairs.map(([, value]) => value).values();
  },
  forEach(visit: (value: string, key: string) => void) {
    for (const [key, value] of this.pairs) visit(value, key);
  },
});
Object.defineProperty(FormData.prototype, Symbol.iterator, { value: FormData.prototype.entries });
