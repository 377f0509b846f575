// The state of form controls: values, checkedness and selection.
import { unsupported, words } from './interfaces.ts';
import { byId, children, closest, descendants, hooks, is, type Item, setAttribute, topOf } from './tree.ts';

const TYPES = words(
  'text search tel url email password number range date time color checkbox radio hidden file submit reset button ' +
    'image month week datetime-local',
);
const NUMBER = /^-?(\d+(\.\d+)?|\.\d+)([eE][+-]?\d+)?$/;

export function typeOf(control: Item): string {
  const type = control.attrs.get('type')?.toLowerCase() ?? '';
  if (is(control, 'input')) return TYPES.includes(type) ? type : 'text';
  if (is(control, 'button')) return type === 'button' || type === 'reset' ? type : 'submit';
  if (is(control, 'select')) return control.attrs.has('multiple') ? 'select-multiple' : 'select-one';
  return control.localName;
}

export const isField = (element: Item): boolean => /^(input|select|textarea|button)$/.test(element.localName);
export const isControl = (element: Item): boolean =>
  isField(element) || /^(option|optgroup|fieldset)$/.test(element.localName);
export const isTickable = (element: Item): boolean =>
  is(element, 'input') && /^(checkbox|radio)$/.test(typeOf(element));
export const isChecked = (element: Item): boolean => (is(element, 'option') || isTickable(element)) && !!element.on;
export const holdsText = (type: string) => !/^(checkbox|radio|hidden|submit|reset|button|image)$/.test(type);

export function isDisabled(element: Item): boolean {
  if (!isControl(element)) return false;
  if (element.attrs.has('disabled')) return true;
  if (element.localName.startsWith('opt')) return !!element.parentElement && isDisabled(element.parentElement);
  return !!closest(element, (outer) =>
    is(outer, 'fieldset') && outer.attrs.has('disabled') &&
    !children(outer).find((child) => is(child, 'legend'))?.contains(element));
}

export function formOf(control: Item): Item | null {
  const id = control.attrs.get('form');
  if (id === undefined || !control.isConnected) return closest(control, (outer) => is(outer, 'form'));
  return is(byId(id), 'form') ? byId(id) : null;
}

export const controlsOf = (form: Item): Item[] =>
  descendants(topOf(form)).filter((element) =>
    (isField(element) || /^(fieldset|output)$/.test(element.localName)) && formOf(element) === form
  );

export function radioGroup(radio: Item): Item[] {
  const name = radio.attrs.get('name');
  if (!name || !radio.parentNode) return [radio];
  return descendants(topOf(radio)).filter((other) =>
    other.attrs.get('name') === name && typeOf(other) === 'radio' && formOf(other) === formOf(radio)
  );
}

export function tick(input: Item, on: boolean): void {
  if (on && typeOf(input) === 'radio') { for (const other of radioGroup(input)) other.on = false; }
  input.on = on;
}

export const optionsOf = (select: Item): Item[] => descendants(select).filter((element) => is(element, 'option'));
export const selectOf = (node: Item): Item | null => closest(node, (outer) => is(outer, 'select'));
export const labelOf = (option: Item): string => words(option.textContent).join(' ');

/** A drop-down shows exactly one option: the newly chosen one, the last selected, or the first that is enabled. */
export function settle(select: Item | null, chosen?: Item): void {
  if (!select || select.attrs.has('multiple')) return;
  const options = optionsOf(select);
  // Chromium sometimes keeps a select blank once a script has made it so.
  if (select.mixed && !chosen && options.length) unsupported('changing the options of a blank select');
  select.mixed = false;
  chosen ??= options.findLast(isChecked);
  const usable = (option: Item) =>
    !option.attrs.has('disabled') && !(is(option.parentNode, 'optgroup') && option.parentNode!.attrs.has('disabled'));
  if (!(Number(select.attrs.get('size')) > 1)) chosen ??= options.find(usable);
  for (const option of options) option.on = option === chosen;
}

export const numberIn = (input: Item, name: string, usual: number) =>
  NUMBER.test(input.attrs.get(name) ?? '') ? Number(input.attrs.get(name)) : usual;

export function onStep(input: Item, value: number): boolean {
  if (input.attrs.get('step') === 'any') return true;
  const steps = (value - numberIn(input, 'min', numberIn(input, 'value', 0))) /
    (Math.max(numberIn(input, 'step', 1), 0) || 1);
  return Math.abs(steps - Math.round(steps)) < 1e-7;
}

function sanitize(input: Item, text: string): string {
  const type = typeOf(input);
  const line = text.replace(/[\r\n]/g, '');
  if (/^(text|search|tel|password)$/.test(type)) return line;
  if (/^(email|url)$/.test(type) && !input.attrs.has('multiple')) return line.replace(/^[\t\f ]+|[\t\f ]+$/g, '');
  if (type === 'number') return NUMBER.test(text) && Number.isFinite(Number(text)) ? text : '';
  if (type === 'color' && /^(#[\da-f]{6})?$/i.test(text)) return text.toLowerCase() || '#000000';
  if (type === 'time' && /^([01]\d|2[0-3]):[0-5]\d$/.test(text)) return text;
  if (type === 'date' && /^[12]\d{3}-(0[1-9]|1[0-2])-\d\d$/.test(text)) {
    return new Date(text).toJSON()?.startsWith(text) ? text : '';
  }
  if (type === 'range') {
    const [min, max] = [numberIn(input, 'min', 0), numberIn(input, 'max', 100)];
    const value = Math.max(min, Math.min(max, NUMBER.test(text) ? Number(text) : (min + max) / 2));
    if (onStep(input, value) && `${value}`.length < 10) return `${value}`;
  } else if (!text) return '';
  return unsupported(`the value "${text}" in <input type=${type}>`);
}

export function valueOf(control: Item): string {
  const written = control.attrs.get('value');
  if (is(control, 'select')) return optionsOf(control).filter(isChecked).map(valueOf)[0] ?? '';
  if (is(control, 'option')) return written ?? labelOf(control);
  if (is(control, 'textarea')) return (control.typed ?? control.textContent).replace(/\r\n?/g, '\n');
  if (is(control, 'input') && holdsText(typeOf(control))) return sanitize(control, control.typed ?? written ?? '');
  return written ?? (isTickable(control) ? 'on' : '');
}

export function setValue(control: Item, text: string): void {
  if (is(control, 'textarea')) control.typed = text;
  else if (is(control, 'input') && holdsText(typeOf(control))) control.typed = sanitize(control, text);
  else setAttribute(control, 'value', text);
}

hooks.attribute.push((element, name, old) => {
  const present = element.attrs.has(name);
  if (name === 'checked' && is(element, 'input') && !element.dirty) tick(element, present);
  if (name === 'selected' && is(element, 'option') && present !== (old !== undefined)) {
    // Chromium departs from the standard once a script has chosen an option.
    if (element.dirty) unsupported('the selected attribute of an option that a script has chosen');
    if (!!element.on === present) return;
    element.on = present;
    settle(selectOf(element), present ? element : undefined);
  }
  if ((name === 'type' || name === 'name') && is(element, 'input') && element.on) tick(element, true);
  if (name === 'type' && element.typed !== undefined && !/^(text|password|search|tel)$/.test(typeOf(element))) {
    if (!holdsText(typeOf(element))) unsupported('changing the type of an input that holds a value');
    element.typed = sanitize(element, element.typed);
  }
  // Chromium fixes a slider's value anew at each such change. One that has no face yet is still being parsed.
  if (/^(min|max|step)$/.test(name) && element.face && typeOf(element) === 'range') {
    unsupported(`a slider's new ${name}`);
  }
  if (/^(multiple|size)$/.test(name) && is(element, 'select') && element.firstChild) {
    unsupported(`changing a select's ${name}`);
  }
});
hooks.inserted.push((node) => {
  if (node.localName.startsWith('opt')) settle(selectOf(node), [node, ...descendants(node)].findLast(isChecked));
  if (!node.isConnected && !is(topOf(node), 'form')) return;
  for (const input of descendants(node, [node])) if (input.on && is(input, 'input')) tick(input, true);
});
hooks.removed.push((parent) => void (/^(select|optgroup)$/.test(parent.localName) && settle(selectOf(parent))));
hooks.cloned.push((from, to) => {
  if (is(from, 'textarea') && from.textContent !== to.textContent) unsupported('a shallow copy of a textarea');
  if (is(from, 'input') || is(from, 'textarea')) {
    Object.assign(to, { typed: from.typed, on: from.on, dirty: from.dirty, mixed: from.mixed });
  }
});
