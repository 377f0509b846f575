// The members of inputs, selects, options, buttons and labels.
import { isIndex, lists, liveList, staticList } from './collections.ts';
import * as controls from './controls.ts';
import { isChecked, optionsOf, selectOf, setValue, typeOf, valueOf } from './controls.ts';
import { prototypes, textOrEmpty, unsupported } from './interfaces.ts';
import { methods, property, readers } from './members.ts';
import * as tree from './tree.ts';
import { is, type Item, nodes, setAttribute } from './tree.ts';

export const FIELDS = 'HTMLInputElement HTMLSelectElement HTMLTextAreaElement HTMLButtonElement';
const selectedIndex = (select: Item) => optionsOf(select).findIndex(isChecked);

export function controlOf(label: Item): Item | null {
  const labelable = (element: Item) =>
    (controls.isField(element) && typeOf(element) !== 'hidden') || /^(meter|output|progress)$/.test(element.localName);
  const id = label.attrs.get('for');
  const candidates = id === undefined ? tree.descendants(label) : [tree.byId(id, tree.topOf(label))];
  return candidates.find((element) => element && labelable(element)) ?? null;
}

function choose(select: Item, chosen?: Item): void {
  for (const option of optionsOf(select)) option.on = option === chosen;
  select.mixed = !chosen && optionsOf(select).length > 0;
  if (chosen) chosen.dirty = true;
  tree.changes.count++;
}

function addOption(select: Item, face: unknown, before?: unknown): void {
  if (!nodes.of(face).localName.startsWith('opt')) throw new TypeError('only an option can be added');
  const next = nodes.has(before) ? nodes.of(before) : typeof before === 'number' ? optionsOf(select)[before] : null;
  tree.insert(next?.parentNode ?? select, nodes.of(face), next);
}

function removeOption(select: Item, index: unknown): void {
  const option = optionsOf(select)[Number(index) | 0];
  if (option) tree.remove(option);
}

function truncate(select: Item, length: unknown): void {
  if (!(Number(length) >= 0 && Number(length) <= optionsOf(select).length)) unsupported('lengthening a select');
  optionsOf(select).slice(Number(length)).forEach(tree.remove);
}

function step(input: Item, by: number): void {
  const [min, max] = [controls.numberIn(input, 'min', -Infinity), controls.numberIn(input, 'max', Infinity)];
  const now = Number(valueOf(input) || NaN);
  const plain = typeOf(input) === 'number' && !input.attrs.has('step') && Number.isInteger(now + by);
  if (!plain || !controls.onStep(input, now) || now < min || now > max) unsupported('stepping this input');
  setValue(input, `${Math.max(min, Math.min(Math.floor(max), now + by))}`);
}

function numeric(input: Item): Item {
  return /^(number|range)$/.test(typeOf(input)) ? input : unsupported(`valueAsNumber of <input type=${typeOf(input)}>`);
}

readers(`${FIELDS} HTMLFieldSetElement HTMLOutputElement`, { form: controls.formOf });
readers('HTMLSelectElement HTMLTextAreaElement HTMLFieldSetElement HTMLOutputElement', { type: typeOf });
readers(FIELDS, {
  labels: (field) =>
    staticList(tree.descendants(tree.topOf(field)).filter((label) => is(label, 'label') && controlOf(label) === field)),
});
readers('HTMLLabelElement', { control: controlOf });
property('HTMLInputElement HTMLButtonElement', 'type', typeOf, (field, type) => setAttribute(field, 'type', `${type}`));
property('HTMLInputElement HTMLTextAreaElement', 'value', valueOf, (field, text) => setValue(field, textOrEmpty(text)));
property('HTMLButtonElement HTMLOptionElement', 'value', valueOf, (field, text) => setValue(field, `${text}`));
property(
  'HTMLOutputElement',
  'value',
  (output) => output.textContent,
  (output, text) => tree.setText(output, `${text}`),
);
property(
  'HTMLTextAreaElement',
  'defaultValue',
  (area) => area.textContent,
  (area, text) => tree.setText(area, `${text}`),
);
readers('HTMLTextAreaElement', { textLength: (area) => valueOf(area).length });

property('HTMLInputElement', 'indeterminate', (input) => !!input.mixed, (input, mixed) => input.mixed = !!mixed);
property('HTMLInputElement', 'checked', (input) => !!input.on, (input, on) => {
  input.dirty = true;
  controls.tick(input, !!on);
});
property(
  'HTMLInputElement',
  'valueAsNumber',
  (input) => Number(valueOf(numeric(input)) || NaN),
  (input, number) => setValue(numeric(input), `${Number(number)}`),
);
methods('HTMLInputElement', {
  stepUp: (input, by = 1 as never) => step(input, by | 0),
  stepDown: (input, by = 1 as never) => step(input, -(by | 0)),
});

const maxOf = (bar: Item) => Math.max(controls.numberIn(bar, 'max', 1), 0) || 1;
const setAmount = (name: string) => (bar: Item, amount: unknown) =>
  setAttribute(
    bar,
    name,
    /^\d{1,6}(\.\d{1,4})?$/.test(`${amount}`) && (name === 'value' || Number(amount))
      ? `${Number(amount)}`
      : unsupported(`a progress ${name} of ${amount}`),
  );
property('HTMLProgressElement', 'max', maxOf, setAmount('max'));
property(
  'HTMLProgressElement',
  'value',
  (bar) => Math.min(Math.max(controls.numberIn(bar, 'value', 0), 0), maxOf(bar)),
  setAmount('value'),
);

property('HTMLSelectElement', 'value', valueOf, (select, value) => {
  choose(select, optionsOf(select).find((option) => valueOf(option) === `${value}`));
});
property('HTMLSelectElement', 'selectedIndex', selectedIndex, (select, index) => {
  choose(select, optionsOf(select)[Number(index) | 0]);
});
property('HTMLSelectElement', 'length', (select) => optionsOf(select).length, truncate);
readers('HTMLSelectElement', {
  options: (select) => liveList('HTMLOptionsCollection', () => optionsOf(select), select),
  selectedOptions: (select) => liveList('HTMLCollection', () => optionsOf(select).filter(isChecked)),
});
methods('HTMLSelectElement', {
  add: (select, option, ...rest) => addOption(select, option, ...rest),
  remove: (select, ...index) => index.length ? removeOption(select, index[0]) : tree.remove(select),
  item: (select, index) => optionsOf(select)[index >>> 0] ?? null,
});
lists.implement('HTMLOptionsCollection', {
  get length() {
    return this.items().length;
  },
  set length(length) {
    truncate(this.owner!, length);
  },
});
tree.hooks.exotic.set('select', (select) => ({
  get: (target, key, face) =>
    isIndex(key) ? tree.expose(optionsOf(select)[Number(key)]) : Reflect.get(target, key, face),
  has: (target, key) => isIndex(key) ? Number(key) < optionsOf(select).length : key in target,
  ownKeys: () => unsupported("listing a select's keys"),
}));
Object.defineProperty(prototypes.get('HTMLSelectElement'), Symbol.iterator, { value: Array.prototype.values });

function setSelected(option: Item, on: unknown): void {
  if (!!option.on === !!on) return;
  option.on = !!on;
  option.dirty = true;
  controls.settle(selectOf(option), on ? option : undefined);
  tree.changes.count++;
}
property('HTMLOptionElement', 'selected', (option) => !!option.on, setSelected);
property('HTMLOptionElement', 'text', controls.labelOf, (option, text) => tree.setText(option, `${text}`));
property(
  'HTMLOptionElement',
  'label',
  (option) => option.attrs.get('label') ?? controls.labelOf(option),
  (option, text) => setAttribute(option, 'label', `${text}`),
);
readers('HTMLOptionElement', { index: (option) => Math.max(optionsOf(selectOf(option) ?? option).indexOf(option), 0) });

export function Option(text = '', value?: unknown, byDefault = false, selected = false): object {
  const option = tree.createElement('option');
  tree.setText(option, `${text}`);
  if (value !== undefined) setAttribute(option, 'value', `${value}`);
  if (byDefault) setAttribute(option, 'selected', '');
  option.on = !!selected;
  return tree.faceOf(option);
}

lists.implement('RadioNodeList', {
  get value() {
    return (this.items() as Item[]).filter((input) => typeOf(input) === 'radio' && input.on).map(valueOf)[0] ?? '';
  },
  set value(value) {
    const radio = (this.items() as Item[]).find((input) => typeOf(input) === 'radio' && valueOf(input) === `${value}`);
    if (radio) controls.tick(Object.assign(radio, { dirty: true }), true);
  },
});
