// The members of inputs, selects, options, buttons and labels.
import { isIndex, liveList } from './collections.ts';
import * as controls from './controls.ts';
import { isChecked, selectedOption, setValue, typeOf, valueOf } from './controls.ts';
import { textOrEmpty } from './interfaces.ts';
import { getters, property } from './members.ts';
import * as tree from './tree.ts';
import { cached, children, is, setAttribute, type TreeNode } from './tree.ts';
import { unsupported } from './unsupported.ts';

export function controlOf(label: TreeNode): TreeNode | undefined {
  const canBeLabelled = (element: TreeNode) =>
    (controls.isField(element) && typeOf(element) !== 'hidden') || is(element, 'output');
  const id = label.attrs.get('for');
  const candidates = id === undefined ? tree.descendants(label) : [tree.byId(id, tree.topOf(label))];
  return candidates.filter((element) => element !== null).find(canBeLabelled);
}

getters('HTMLInputElement HTMLSelectElement HTMLTextAreaElement HTMLButtonElement', { form: controls.formOf });
property('HTMLInputElement HTMLButtonElement', 'type', typeOf, (field, type) => setAttribute(field, 'type', `${type}`));
property('HTMLInputElement HTMLTextAreaElement', 'value', valueOf, (field, text) => setValue(field, textOrEmpty(text)));
property('HTMLButtonElement HTMLOptionElement', 'value', valueOf, (field, text) => setValue(field, `${text}`));
property('HTMLOutputElement', 'value', (output) => output.textContent, (output, text) => {
  tree.setText(output, `${text}`);
});
property('HTMLInputElement', 'indeterminate', (input) => !!input.indeterminate, (input, value) => {
  input.indeterminate = !!value;
});
property('HTMLInputElement', 'checked', (input) => !!input.checked, (input, value) => {
  input.checkedIsDirty = true;
  controls.setChecked(input, !!value);
});

function choose(select: TreeNode, option: TreeNode | undefined): void {
  select.chosenOption = option ?? null;
  tree.changes.count++;
}

property('HTMLSelectElement', 'value', valueOf, (select, value) => {
  if (value === null || value === undefined) unsupported(`${value} as a select's value`);
  choose(select, children(select).find((option) => valueOf(option) === `${value}`));
});
property(
  'HTMLSelectElement',
  'selectedIndex',
  (select) => children(select).indexOf(selectedOption(select)!),
  (select, index) => choose(select, children(select)[Number(index) | 0]),
);
getters('HTMLSelectElement', {
  options: (select) => cached(select, 'options', () => liveList('HTMLOptionsCollection', () => children(select))),
  selectedOptions: (select) =>
    cached(select, 'selected', () => liveList('HTMLCollection', () => children(select).filter(isChecked))),
});
tree.hooks.proxies.set('select', () => ({
  get: (target, key, wrapper) => isIndex(key) ? unsupported('indexing a select') : Reflect.get(target, key, wrapper),
  set: (target, key, value, wrapper) =>
    isIndex(key) ? unsupported('indexing a select') : Reflect.set(target, key, value, wrapper),
  ownKeys: () => unsupported("listing a select's keys"),
}));

getters('HTMLOptionElement', { selected: isChecked });
property('HTMLOptionElement', 'text', controls.optionText, (option, text) => tree.setText(option, `${text}`));
