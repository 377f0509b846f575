// What each step of a scenario does to the page.
import type { Step } from '../task.ts';
import * as dom from './natives.ts';

const { Event, CustomEvent, FocusEvent, InputEvent, KeyboardEvent, MouseEvent, PointerEvent } = globalThis;
const htmlClick = dom.method(HTMLElement, 'click');
const focus = dom.method(HTMLElement, 'focus');
const blur = dom.method(HTMLElement, 'blur');
const visible = dom.method<boolean>(Element, 'checkVisibility');
const formOf = dom.getter<HTMLFormElement | null>(HTMLInputElement, 'form');
const findIn = dom.method<Element | null>(Element, 'querySelector');
const requestSubmit = dom.method(HTMLFormElement, 'requestSubmit');
const SET_VALUE = new Map([
  ['input', dom.setter(HTMLInputElement, 'value')],
  ['textarea', dom.setter(HTMLTextAreaElement, 'value')],
  ['select', dom.setter(HTMLSelectElement, 'value')],
]);

const BUBBLES = { bubbles: true, cancelable: true, composed: true };
const SUBMIT_BUTTON = 'button:not([type=button], [type=reset]), input[type=submit]';
const BUTTON = 'button, summary, input[type=submit], input[type=button], input[type=reset]';
const KEY_CODES = new Map(Object.entries({
  ...{ Backspace: 8, Tab: 9, Enter: 13, Escape: 27, ' ': 32, PageUp: 33, PageDown: 34, End: 35, Home: 36 },
  ...{ ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40, Delete: 46, '/': 191 },
}));

function click(target: Element): void {
  if (dom.isHtml(target)) htmlClick(target);
  else dom.dispatch(target, new PointerEvent('click', BUBBLES));
}

function fill(target: Element, value: string): void {
  const setValue = SET_VALUE.get(dom.localName(target));
  if (!setValue) throw new Error('only an input, a textarea or a select can be filled');
  if (dom.matches(target, ':disabled, [readonly]')) return;
  setValue(target, value);
  dom.dispatch(target, new InputEvent('input', { bubbles: true, composed: true }));
  dom.dispatch(target, new Event('change', { bubbles: true }));
}

function codeOf(key: string): string {
  if (/^\d$/.test(key)) return `Digit${key}`;
  if (/^[a-z]$/i.test(key)) return `Key${key.toUpperCase()}`;
  return key.replace(' ', 'Space').replace('/', 'Slash');
}

function press(target: Element, chord: string): void {
  const held = chord.split(/\+(?=.)/);
  const key = held.pop()!.replace(/^Space$/, ' ');
  const letter = /^[a-z\d]$/i.test(key) ? key.toUpperCase() : '';
  const keyCode = KEY_CODES.get(key) ?? (letter ? letter.charCodeAt(0) : 0);
  const init = {
    ...BUBBLES,
    key,
    keyCode,
    which: keyCode,
    code: codeOf(key),
    ctrlKey: held.includes('Control') || held.includes('Ctrl'),
    shiftKey: held.includes('Shift'),
    altKey: held.includes('Alt'),
    metaKey: held.includes('Meta'),
  };
  const send = (type: string, more = {}) => dom.dispatch(target, new KeyboardEvent(type, { ...init, ...more }));
  if (dom.matches(target, ':disabled')) return;
  if (dom.isHtml(target)) focus(target);
  const typed = (key === 'Enter' || key.length === 1) && !init.ctrlKey && !init.metaKey && !init.altKey;
  const charCode = key === 'Enter' ? 13 : key.charCodeAt(0);
  const allowed = send('keydown') && typed && send('keypress', { charCode, keyCode: charCode, which: charCode });
  if (allowed && key === 'Enter') pressEnter(target);
  const released = send('keyup');
  if (allowed && released && key === ' ' && dom.matches(target, `${BUTTON}, [type=checkbox], [type=radio]`)) {
    click(target);
  }
}

function pressEnter(target: Element): void {
  if (dom.matches(target, `${BUTTON}, a[href]`)) return click(target);
  const form = dom.localName(target) === 'input' && formOf(target);
  if (!form) return;
  const button = findIn(form, SUBMIT_BUTTON);
  if (button) click(button);
  else requestSubmit(form);
}

function eventNamed(type: string): Event {
  const init = /^((mouse|pointer)(enter|leave)|focus|blur)$/.test(type) ? { composed: true } : BUBBLES;
  if (/^(mouse|dblclick$|contextmenu$)/.test(type)) return new MouseEvent(type, init);
  if (/^(pointer|click$)/.test(type)) return new PointerEvent(type, init);
  if (/^(focus(in|out)?|blur)$/.test(type)) return new FocusEvent(type, init);
  if (/^key(down|up|press)$/.test(type)) return new KeyboardEvent(type, init);
  return new CustomEvent(type, init);
}

export function locate(selector: string): Element {
  const target = dom.find(dom.document, selector);
  if (!target) throw new Error(`${selector} matches nothing`);
  return target;
}

export function perform(step: Exclude<Step, { wait: number }>): void {
  if ('click' in step) click(locate(step.click));
  else if ('fill' in step) fill(locate(step.fill), step.value);
  else if ('press' in step) press(locate(step.on), step.press);
  else dom.dispatch(locate(step.on), eventNamed(step.dispatch));
}

/** A browser takes focus from a hidden or disabled element at its next frame. Doing it at once keeps runs repeatable. */
export function dropLostFocus(): void {
  const active = dom.focused(dom.document);
  if (!active || active === dom.body(dom.document) || !dom.isHtml(active)) return;
  if (dom.matches(active, ':disabled') || !visible(active, { visibilityProperty: true })) blur(active);
}
