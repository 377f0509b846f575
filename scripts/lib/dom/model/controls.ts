// The state of form controls: values, checkedness and selection.
import { splitWords } from './interfaces.ts';
import { children, closest, descendants, hooks, is, setAttribute, topOf, type TreeNode } from './tree.ts';
import { unsupported } from './unsupported.ts';

const PLAIN_TEXT_TYPE = /^(text|search|tel|password)$/;
const OTHER_TYPE = /^(email|number|checkbox|radio|hidden|submit|reset|button)$/;
const NUMBER = /^(-?\d{1,15}(\.\d+)?)?$/;

export function typeOf(control: TreeNode): string {
  const type = control.attrs.get('type');
  if (is(control, 'input')) return type ?? 'text';
  return is(control, 'button') ? type ?? 'submit' : control.localName;
}

export const isField = (element: TreeNode): boolean => /^(input|select|textarea|button)$/.test(element.localName);
export const isCheckable = (element: TreeNode): boolean =>
  is(element, 'input') && /^(checkbox|radio)$/.test(typeOf(element));
const holdsText = (input: TreeNode): boolean => !/^(checkbox|radio|hidden|submit|reset|button)$/.test(typeOf(input));

export function isDisabled(element: TreeNode): boolean {
  if (is(element, 'option')) unsupported('whether an option is disabled');
  return isField(element) && element.attrs.has('disabled');
}

export const formOf = (control: TreeNode): TreeNode | null => closest(control, (outer) => is(outer, 'form'));
export const controlsOf = (form: TreeNode): TreeNode[] =>
  descendants(form).filter((element) =>
    (isField(element) || /^(fieldset|output)$/.test(element.localName)) && formOf(element) === form
  );

export function radioGroup(radio: TreeNode): TreeNode[] {
  const name = radio.attrs.get('name');
  if (!name || !radio.parentNode) return [radio];
  return descendants(topOf(radio)).filter((other) =>
    other.attrs.get('name') === name && typeOf(other) === 'radio' && formOf(other) === formOf(radio)
  );
}

export function setChecked(input: TreeNode, checked: boolean): void {
  const group = checked && typeOf(input) === 'radio' ? radioGroup(input) : [];
  for (const other of group.filter((other) => other !== input && other.checked)) {
    if (!input.isConnected) unsupported('a group of radio buttons outside the page');
    other.checked = false;
  }
  input.checked = checked;
}

/** The option that a script chose, or else the one with the selected attribute, or else the first that is enabled. */
export function selectedOption(select: TreeNode): TreeNode | null {
  if (select.chosenOption !== undefined) return select.chosenOption;
  const marked = children(select).filter(({ attrs }) => attrs.has('selected'));
  if (marked.length > 1) unsupported('several options with the selected attribute');
  return marked[0] ?? children(select).find(({ attrs }) => !attrs.has('disabled')) ?? null;
}

export function isChecked(element: TreeNode): boolean {
  if (!is(element, 'option')) return isCheckable(element) && !!element.checked;
  if (!is(element.parentNode, 'select')) unsupported('an option outside a select');
  return selectedOption(element.parentNode!) === element;
}

export const optionText = (option: TreeNode): string => splitWords(option.textContent).join(' ');

function sanitize(input: TreeNode, text: string): string {
  const type = typeOf(input);
  if (PLAIN_TEXT_TYPE.test(type)) return text.replace(/[\r\n]/g, '');
  const isKeptAsItIs = type === 'number' ? NUMBER.test(text) : /^[!-~]*$/.test(text);
  return isKeptAsItIs ? text : unsupported(`the value "${text}" in <input type=${type}>`);
}

export function valueOf(control: TreeNode): string {
  const written = control.attrs.get('value');
  if (is(control, 'select')) {
    const option = selectedOption(control);
    return option ? valueOf(option) : '';
  }
  if (is(control, 'option')) return written ?? optionText(control);
  if (is(control, 'textarea')) return (control.liveValue ?? control.textContent).replace(/\r\n?/g, '\n');
  if (is(control, 'input') && holdsText(control)) return sanitize(control, control.liveValue ?? written ?? '');
  return written ?? (isCheckable(control) ? 'on' : '');
}

export function setValue(control: TreeNode, text: string): void {
  if (is(control, 'textarea')) control.liveValue = text;
  else if (is(control, 'input') && holdsText(control)) control.liveValue = sanitize(control, text);
  else setAttribute(control, 'value', text);
}

function checkNewType(field: TreeNode, old = 'text'): void {
  const type = typeOf(field);
  if (
    is(field, 'button') ? !/^(submit|reset|button)$/.test(type) : !PLAIN_TEXT_TYPE.test(type) && !OTHER_TYPE.test(type)
  ) {
    unsupported(`<${field.localName} type=${type}>`);
  }
  const isUnused = old === 'text' && !field.parentNode && field.liveValue === undefined;
  if (!isUnused && !(PLAIN_TEXT_TYPE.test(old) && PLAIN_TEXT_TYPE.test(type))) unsupported('this change of type');
}

hooks.attribute.push((element, name, old) => {
  if (name === 'type' && (is(element, 'input') || is(element, 'button'))) checkNewType(element, old);
  if (is(element, 'option') && element.parentNode && /^(selected|disabled)$/.test(name)) {
    unsupported(`changing the ${name} attribute of an option`);
  }
  if (!is(element, 'input')) return;
  if (name === 'checked' && !element.checkedIsDirty) setChecked(element, element.attrs.has(name));
  if ((name === 'type' || name === 'name') && element.checked) setChecked(element, true);
});
// Options may be added at the end and removed for good, until a script or a step chooses one.
hooks.inserted.push((element) => {
  const parent = element.parentNode!;
  if (is(parent, 'textarea') || is(parent, 'style')) unsupported(`an element inside <${parent.localName}>`);
  const isNewLastOption = is(element, 'option') && !element.leftSelect && !element.nextElementSibling;
  if (is(parent, 'option') || (is(parent, 'select') && (!isNewLastOption || parent.chosenOption !== undefined))) {
    unsupported("this change to a select's options");
  }
  for (const input of descendants(element, [element])) if (input.checked) setChecked(input, true);
});
hooks.removing.push((node) => {
  if (!is(node.parentNode, 'select')) return;
  if (node.parentNode!.chosenOption !== undefined) unsupported("this change to a select's options");
  node.leftSelect = true;
});
