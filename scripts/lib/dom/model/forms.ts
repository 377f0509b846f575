// Submitting and resetting forms, and finding their controls. Constraint validation is not modelled.
import { findNamed, isIndex, liveList } from './collections.ts';
import { controlsOf, setChecked, typeOf, valueOf } from './controls.ts';
import { fire } from './dispatch.ts';
import { getters, methods } from './members.ts';
import { cached, changes, descendants, hooks, is, toWrapper, type TreeNode } from './tree.ts';
import { unsupported } from './unsupported.ts';

const formsFiring = { submit: new Set<TreeNode>(), reset: new Set<TreeNode>() };

function fireOnForm(form: TreeNode, type: 'submit' | 'reset', submitter?: TreeNode | null): boolean {
  if (formsFiring[type].has(form)) unsupported(`${type} during the form's own ${type} event`);
  formsFiring[type].add(form);
  const isAllowed = fire(form, type === 'submit' ? 'SubmitEvent' : 'Event', type, {
    bubbles: true,
    cancelable: true,
    submitter,
  });
  formsFiring[type].delete(form);
  return isAllowed;
}

function mayBeInvalid(control: TreeNode): boolean {
  if (control.attrs.has('required') || control.attrs.has('pattern')) return true;
  return /^(email|number)$/.test(typeOf(control)) && valueOf(control) !== '';
}

export function submit(form: TreeNode, submitter: TreeNode | null): void {
  if (!form.isConnected) unsupported('submitting a form outside the page');
  if (!form.attrs.has('novalidate') && controlsOf(form).some(mayBeInvalid)) unsupported('form validation');
  fireOnForm(form, 'submit', submitter);
}

export function reset(form: TreeNode): void {
  if (!fireOnForm(form, 'reset')) return;
  for (const control of controlsOf(form)) {
    if (is(control, 'output')) unsupported('resetting an <output>');
    Object.assign(control, { liveValue: undefined, checkedIsDirty: false, chosenOption: undefined });
    if (is(control, 'input')) setChecked(control, control.attrs.has('checked'));
  }
  changes.count++;
}

getters('HTMLFormElement', {
  elements: (form) => cached(form, 'elements', () => liveList('HTMLFormControlsCollection', () => controlsOf(form))),
});
methods('HTMLFormElement', {
  // The harness replaces this one on both engines.
  submit() {},
  reset: (form) => reset(form),
  requestSubmit: (form, ...rest) => rest.length ? unsupported('requestSubmit with a button') : submit(form, null),
});
// A control's name hides even the form's own members: `form.name`, `form.reset`.
hooks.proxies.set('form', (form) => {
  function find(key: string | symbol): TreeNode | undefined {
    if (typeof key === 'symbol') return;
    if (isIndex(key)) return controlsOf(form)[Number(key as string)];
    const images = descendants(form).filter((element) => is(element, 'img'));
    return findNamed([...controlsOf(form), ...images], key);
  }
  return {
    get: (target, key, wrapper) => toWrapper(find(key)) ?? Reflect.get(target, key, wrapper),
    set: (target, key, value, wrapper) =>
      find(key) ? unsupported("assigning to a form's control") : Reflect.set(target, key, value, wrapper),
    has: (target, key) => key in target || !!find(key),
    ownKeys: () => unsupported("listing a form's keys"),
  };
});
