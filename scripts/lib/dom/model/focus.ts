// Which element has the focus.
import { isDisabled, isField } from './controls.ts';
import { fire } from './dispatch.ts';
import { cssMentions, isShown } from './display.ts';
import { getters, methods, property } from './members.ts';
import { body, changes, focus, hooks, is, setAttribute, type TreeNode } from './tree.ts';
import { unsupported } from './unsupported.ts';

function isFocusable(element: TreeNode): boolean {
  if (isField(element) || element.attrs.has('tabindex') || (is(element, 'a') && element.attrs.has('href'))) {
    return !isDisabled(element) && isShown(element);
  }
  // A label passes the focus on, and an element that scrolls can take it.
  if (/^(label|legend|option)$/.test(element.localName) || cssMentions(element, 'overflow|user-modify')) {
    unsupported(`focusing <${element.localName}>`);
  }
  return false;
}

function moveFocus(to: TreeNode | null): void {
  const from = focus.element;
  if (from === to) return;
  focus.element = null;
  if (from) {
    fire(from, 'FocusEvent', 'blur', { composed: true, relatedTarget: to });
    if (focus.element) unsupported('a blur listener that moves the focus');
    fire(from, 'FocusEvent', 'focusout', { composed: true, bubbles: true, relatedTarget: to });
  }
  // A listener may have moved the focus, or hidden the element that was to have it.
  if (!to || focus.element || !isFocusable(to)) return;
  focus.element = to;
  fire(to, 'FocusEvent', 'focus', { composed: true, relatedTarget: from });
  if (focus.element === to) fire(to, 'FocusEvent', 'focusin', { composed: true, bubbles: true, relatedTarget: from });
}

export function tryFocus(element: TreeNode): void {
  if (isFocusable(element)) moveFocus(element);
}

function tabIndexOf(element: TreeNode): number {
  const usual = isField(element) || is(element, 'a') ? 0 : -1;
  return Number(element.attrs.get('tabindex') ?? usual);
}

getters('Document', { activeElement: () => focus.element ?? body });
methods('HTMLElement', {
  focus: (element) => tryFocus(element),
  blur(element) {
    if (focus.element === element) moveFocus(null);
  },
});
methods('Element', {
  checkVisibility: (element, options = {} as never) =>
    /opacity/i.test(Object.keys(options).join()) ? unsupported('options of checkVisibility') : isShown(element),
});
property('HTMLElement', 'tabIndex', tabIndexOf, (element, index) => {
  setAttribute(element, 'tabindex', `${Number(index) | 0}`);
});

hooks.attribute.push((element, name) => {
  const mayLoseFocus = element === focus.element && /^(tabindex|href)$/.test(name) && !element.attrs.has(name);
  if (mayLoseFocus) unsupported(`removing ${name} from the focused element`);
});
hooks.removing.push((node) => {
  if (!focus.element || (node !== focus.element && !node.contains(focus.element))) return;
  // Chromium calls blur listeners in the middle of the removal, and may throw if they change the tree.
  const before = changes.count;
  moveFocus(null);
  if (changes.count !== before || focus.element) unsupported('a blur listener that acts during a removal');
});
