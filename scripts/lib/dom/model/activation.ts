// What a click does besides calling listeners.
import { formOf, isDisabled, isField, isTickable, radioGroup, tick, typeOf } from './controls.ts';
import { activation, fire } from './dispatch.ts';
import type { Occurrence } from './events.ts';
import { controlOf } from './fields.ts';
import { isSummary, tryFocus } from './focus.ts';
import { reset, submit } from './forms.ts';
import { unsupported } from './interfaces.ts';
import { methods } from './members.ts';
import { is, type Item, setAttribute } from './tree.ts';

export const links = { follow: (_href: string): void => {} };
const isLink = (element: Item) => is(element, 'a') && element.attrs.has('href');
/** These leave a click to any interactive element inside them. */
const isHolder = (element: Item) => is(element, 'label') || is(element, 'details');
const clicking = new Set<Item>();

function click(element: Item): void {
  if (clicking.has(element) || (isDisabled(element) && !is(element, 'fieldset'))) return;
  clicking.add(element);
  fire(element, 'PointerEvent', 'click', { bubbles: true, cancelable: true, composed: true });
  clicking.delete(element);
}
methods('HTMLElement', { click: (element) => click(element) });

/** A box changes before the listeners run, and changes back if one of them cancels the click. */
function beginTick(input: Item, event: Occurrence): () => void {
  const { on, mixed } = input;
  const radio = typeOf(input) === 'radio';
  const previous = radio ? radioGroup(input).find((other) => other.on) : undefined;
  Object.assign(input, { dirty: true, mixed: radio && mixed });
  tick(input, radio || !on);
  return () => {
    if (event.prevented) {
      Object.assign(input, { on, mixed });
      if (previous) tick(previous, true);
    } else if (input.isConnected && !!input.on !== !!on) {
      fire(input, 'Event', 'input', { bubbles: true, composed: true });
      fire(input, 'Event', 'change', { bubbles: true });
    }
  };
}

function activate(element: Item): void {
  if (isLink(element)) {
    const href = element.attrs.get('href')!;
    const plain = /^(https?:|[^:]*$)/.test(href) && !element.attrs.has('target') && !element.attrs.has('download');
    if (!/^javascript:(void\(0\))?;?$/.test(href)) {
      links.follow(plain ? href : unsupported(`following the link ${href}`));
    }
  } else if (is(element, 'label')) {
    const control = controlOf(element);
    if (!control || isDisabled(control)) return;
    tryFocus(control);
    click(control);
  } else if (isSummary(element)) {
    setAttribute(element.parentNode!, 'open', element.parentNode!.attrs.has('open') ? undefined : '');
  } else if (isField(element) && !isDisabled(element)) {
    const [form, type] = [formOf(element), typeOf(element)];
    if (type === 'image' || type === 'file') unsupported(`clicking <input type=${type}>`);
    if (form && type === 'submit') submit(form, element);
    if (form && type === 'reset') reset(form);
  }
}

activation.begin = (event) => {
  if (!/^(click|dblclick|auxclick|mousedown|mouseup)$/.test(event.type)) return;
  const path = (event.path as Item[]).filter((node) => node.nodeType === 1);
  if (path.some((element) => isField(element) && isDisabled(element))) {
    unsupported('a mouse event in a disabled control');
  }
  if (event.type !== 'click') return;
  const [first, ...outer] = (event.fields.bubbles ? path : path.slice(0, 1))
    .filter((element) => isField(element) || isLink(element) || isHolder(element) || isSummary(element));
  if (!first) return;
  if (outer.some((element) => !isHolder(element))) unsupported('a click on nested interactive elements');
  if (isTickable(first)) return beginTick(first, event);
  return () => void (event.prevented || activate(first));
};
