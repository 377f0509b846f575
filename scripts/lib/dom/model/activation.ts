// What a click does besides calling listeners.
import { formOf, isCheckable, isDisabled, isField, radioGroup, setChecked, typeOf } from './controls.ts';
import { activation, fire } from './dispatch.ts';
import type { EventState } from './events.ts';
import { controlOf } from './fields.ts';
import { tryFocus } from './focus.ts';
import { reset, submit } from './forms.ts';
import { methods } from './members.ts';
import { is, type TreeNode } from './tree.ts';
import { unsupported } from './unsupported.ts';

export const links = { follow: (_href: string): void => {} };
const isLink = (element: TreeNode): boolean => is(element, 'a') && element.attrs.has('href');
const clicking = new Set<TreeNode>();

function click(element: TreeNode): void {
  if (clicking.has(element) || (isField(element) && isDisabled(element))) return;
  clicking.add(element);
  fire(element, 'PointerEvent', 'click', { bubbles: true, cancelable: true, composed: true });
  clicking.delete(element);
}
methods('HTMLElement', { click: (element) => click(element) });

/** A box changes before the listeners run, and changes back if one of them cancels the click. */
function beginCheck(input: TreeNode, event: EventState): () => void {
  const { checked, indeterminate } = input;
  const isRadio = typeOf(input) === 'radio';
  const previous = isRadio ? radioGroup(input).find((other) => other.checked) : undefined;
  Object.assign(input, { checkedIsDirty: true, indeterminate: isRadio && indeterminate });
  setChecked(input, isRadio || !checked);
  return () => {
    if (event.prevented) {
      Object.assign(input, { checked, indeterminate });
      if (previous) setChecked(previous, true);
    } else if (input.isConnected && !!input.checked !== !!checked) {
      fire(input, 'Event', 'input', { bubbles: true, composed: true });
      fire(input, 'Event', 'change', { bubbles: true });
    }
  };
}

function activate(element: TreeNode): void {
  if (isLink(element)) {
    const href = element.attrs.get('href')!;
    const leadsElsewhere = element.attrs.has('target') || element.attrs.has('download') || !element.isConnected;
    if (leadsElsewhere || !/^(#[\w-]*|(https:\/\/[a-z]+(\.[a-z]+)+)?(\/[\w.-]+)*\/?)$/.test(href)) {
      unsupported(`following the link ${href}`);
    }
    links.follow(href);
  } else if (is(element, 'label')) {
    const control = controlOf(element);
    if (!control || isDisabled(control)) return;
    tryFocus(control);
    click(control);
  } else if (isField(element) && !isDisabled(element)) {
    const [form, type] = [formOf(element), typeOf(element)];
    if (form && type === 'submit') submit(form, element);
    if (form && type === 'reset') reset(form);
  }
}

activation.begin = (event) => {
  if (!/^(click|dblclick|auxclick|mousedown|mouseup)$/.test(event.type)) return;
  const path = (event.path as TreeNode[]).filter((node) => node.nodeType === 1);
  if (path.some((element) => isField(element) && isDisabled(element))) {
    unsupported('a mouse event in a disabled control');
  }
  if (event.type !== 'click') return;
  const [first, ...outer] = (event.fields.bubbles ? path : path.slice(0, 1))
    .filter((element) => isField(element) || isLink(element) || is(element, 'label'));
  if (!first) return;
  if (outer.some((element) => !is(element, 'label'))) unsupported('a click on nested interactive elements');
  if (isCheckable(first)) return beginCheck(first, event);
  return () => {
    if (!event.prevented) activate(first);
  };
};
