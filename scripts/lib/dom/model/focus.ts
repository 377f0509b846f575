// Focus, and the dialogs that move it.
import { computed, isRendered } from './cascade.ts';
import { isDisabled, isField } from './controls.ts';
import { fire } from './dispatch.ts';
import { controlOf } from './fields.ts';
import { unsupported } from './interfaces.ts';
import { methods, property, readers } from './members.ts';
import { children, closest, descendants, focus, hooks, is, type Item, part, setAttribute } from './tree.ts';

const openDialogs = new Map<Item, { modal: boolean; opener: Item | null }>();

export const isSummary = (element: Item): boolean =>
  is(element.parentNode, 'details') && children(element.parentNode!).find((child) => is(child, 'summary')) === element;
const tabIndex = (element: Item) => Number.parseInt(element.attrs.get('tabindex') ?? '');
const isVisible = (element: Item) => isRendered(element) && computed(element, 'visibility') === 'visible';
const takesFocus = (element: Item) =>
  isField(element) || isSummary(element) || (is(element, 'a') && element.attrs.has('href')) ||
  /^(true|plaintext-only|)$/.test(element.attrs.get('contenteditable') ?? 'false');

export function isFocusable(element: Item): boolean {
  if (!takesFocus(element) && Number.isNaN(tabIndex(element)) && !is(element, 'dialog')) return false;
  const [modal] = [...openDialogs].findLast(([, { modal }]) => modal) ?? [];
  if (isDisabled(element) || (modal && !modal.contains(element))) return false;
  return !closest(element, ({ attrs }) => attrs.has('inert')) && isVisible(element);
}

export function moveFocus(to: Item | null): void {
  const from = focus.on;
  if (from === to) return;
  focus.on = null;
  if (from) {
    fire(from, 'FocusEvent', 'blur', { composed: true, relatedTarget: to });
    fire(from, 'FocusEvent', 'focusout', { composed: true, bubbles: true, relatedTarget: focus.on ? null : to });
  }
  // A listener may have moved the focus, or hidden its new holder.
  if (!to || focus.on || !isFocusable(to)) return;
  focus.on = to;
  fire(to, 'FocusEvent', 'focus', { composed: true, relatedTarget: from });
  if (focus.on === to) fire(to, 'FocusEvent', 'focusin', { composed: true, bubbles: true, relatedTarget: from });
}

export function tryFocus(element: Item | null): void {
  if (element && isFocusable(element)) moveFocus(element);
  else if (is(element, 'label')) tryFocus(controlOf(element!));
}

readers('Document', { activeElement: () => focus.on ?? part('body') });
methods('HTMLElement', {
  focus: (element) => tryFocus(element),
  blur: (element) => void (focus.on === element && moveFocus(null)),
});
// The selection itself cannot be read.
methods('HTMLInputElement HTMLTextAreaElement', { select: (field) => tryFocus(field) });
methods('Element', {
  checkVisibility(element, options = {} as never) {
    if (Object.keys(options).some((key) => key !== 'visibilityProperty')) unsupported('options of checkVisibility');
    return Reflect.get(options, 'visibilityProperty') ? isVisible(element) : isRendered(element);
  },
});
property(
  'HTMLElement',
  'tabIndex',
  (element) => Number.isNaN(tabIndex(element)) ? (takesFocus(element) || is(element, 'a') ? 0 : -1) : tabIndex(element),
  (element, index) => setAttribute(element, 'tabindex', `${Number(index) | 0}`),
);
property(
  'HTMLElement',
  'contentEditable',
  (element) => element.attrs.has('contenteditable') ? element.attrs.get('contenteditable') || 'true' : 'inherit',
  (element, mode) =>
    setAttribute(
      element,
      'contenteditable',
      /^(true|false)$/.test(`${mode}`) ? `${mode}` : unsupported(`contentEditable = ${mode}`),
    ),
);

function open(dialog: Item, modal: boolean): void {
  if (openDialogs.get(dialog)?.modal === modal) return;
  if (dialog.attrs.has('open') || !dialog.isConnected) unsupported('opening a dialog that is open or detached');
  openDialogs.set(dialog, { modal, opener: focus.on });
  setAttribute(dialog, 'open', '');
  if (!isFocusable(dialog)) unsupported('opening a dialog that stays hidden');
  const candidates = descendants(dialog).filter(isFocusable);
  const asked = [dialog, ...candidates].find(({ attrs }) => attrs.has('autofocus'));
  tryFocus(asked ?? candidates.find((element) => !(tabIndex(element) < 0)) ?? dialog);
}

methods('HTMLDialogElement', {
  show: (dialog) => open(dialog, false),
  showModal: (dialog) => open(dialog, true),
  close(dialog) {
    const { modal, opener } = openDialogs.get(dialog) ?? {};
    openDialogs.delete(dialog);
    setAttribute(dialog, 'open', undefined);
    if (opener && (modal || dialog.contains(focus.on))) tryFocus(opener);
  },
});

hooks.attribute.push((element, name) => {
  if (name === 'open' && openDialogs.has(element) && !element.attrs.has(name)) {
    unsupported('closing a dialog by attribute');
  }
});
hooks.removing.push((node) => {
  for (const dialog of openDialogs.keys()) if (node.contains(dialog)) unsupported('removing an open dialog');
  if (!focus.on || !node.contains(focus.on)) return;
  // Chromium calls blur listeners in the middle of the removal, and may throw if they move the node.
  const [parent, next] = [node.parentNode, node.nextSibling];
  moveFocus(null);
  if (node.parentNode !== parent || node.nextSibling !== next || node.contains(focus.on)) {
    unsupported('a blur listener that changes an element being removed');
  }
});
hooks.inserted.push((node) => {
  if (!node.isConnected) return;
  for (const element of descendants(node, [node])) {
    if (element.attrs.has('autofocus') && !closest(element, (outer) => is(outer, 'dialog'))) unsupported('autofocus');
  }
});
