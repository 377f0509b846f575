// Inline styles. A declaration that css-values.ts cannot interpret is kept as written and marked unsure: two styles
// with the same such declarations are the same in a browser too, and any other comparison is left to one.
import { UNSURE } from '../protocol.ts';
import { hyphenate } from './collections.ts';
import { canonical, isKnown, SHORTHANDS } from './css-values.ts';
import { Family, textOrEmpty, unsupported, words } from './interfaces.ts';
import { property } from './members.ts';
import names from './names.json' with { type: 'json' };
import { hooks, type Item, kept, setAttribute } from './tree.ts';

export type Declaration = { name: string; value: string; important: boolean; sure: boolean };
type Style = { declarations: Declaration[]; edited: boolean };

/** Property names by every spelling that `style` answers to. */
export const PROPERTIES = new Map(
  words(names.css).flatMap((key) => {
    const name = hyphenate(key).replace(/^webkit/, '-webkit');
    return [[key, name], [name, name]] as const;
  }),
);
const styles = new WeakMap<Item, Style>();
const faces = new Family<Item>();

const familyOf = (name: string) =>
  name.startsWith('--') ? name : /^(all$|inset|-)/.test(name) ? '*' : name.split('-')[0];
const isLonghand = (name: string) => isKnown(name) && !SHORTHANDS.includes(name);
/** Whether setting one of the two could change the other. */
const overlap = (a: string, b: string) =>
  a === b ||
  (!(isLonghand(a) && isLonghand(b)) && (familyOf(a) === familyOf(b) || [a, b].some((name) => familyOf(name) === '*')));

function declare(list: Declaration[], name: string, text: string, important: boolean): void {
  if (!name.startsWith('--') && PROPERTIES.get(name) !== name) return;
  const value = text && canonical(name, text);
  if (value === null) return;
  const rivals = list.filter((other) => overlap(name, other.name));
  if (value === undefined || rivals.some((other) => other.name !== name)) {
    return void list.push({ name, value: text, important, sure: false });
  }
  const at = rivals.length ? list.indexOf(rivals[0]) : list.length;
  for (const rival of rivals) list.splice(list.indexOf(rival), 1);
  if (value) list.splice(at, 0, { name, value, important, sure: true });
}

export function parseDeclarations(text: string): Declaration[] {
  if (
    /[\\{}]|\/\*|\([^)]*(;|$)/.test(text) ||
    text.split(';').some((part) => /["']/.test(part.replace(/"[^"]*"|'[^']*'/g, '')))
  ) {
    return [{ name: 'all', value: text, important: false, sure: false }];
  }
  const list: Declaration[] = [];
  for (const part of text.split(';')) {
    const [, written, value, important] = /^\s*([\w-]+)\s*:\s*(\S[^]*?)\s*(!\s*important\s*)?$/i.exec(part) ?? [];
    if (!written) continue;
    const name = written.startsWith('--') ? written : written.toLowerCase();
    const earlier = list.findIndex((other) => other.name === name);
    // Unlike a script's assignment, a repeat in one text depends on importance and changes the order.
    if (earlier >= 0 && (list[earlier].important || !canonical(name, value))) {
      list.push({ name, value: part, important: true, sure: false });
    } else {
      if (earlier >= 0) list.splice(earlier, 1);
      declare(list, name, value, !!important);
    }
  }
  return list;
}

function styleOf(element: Item): Style {
  if (!styles.has(element)) {
    styles.set(element, { declarations: parseDeclarations(element.attrs.get('style') ?? ''), edited: false });
  }
  return styles.get(element)!;
}

export const inlineStyle = (element: Item): Declaration[] =>
  element.attrs.has('style') ? styleOf(element).declarations : [];

export function lookUp(list: Declaration[], name: string): Declaration | undefined {
  const rivals = list.filter((other) => overlap(name, other.name));
  const doubt = rivals.find((other) => !other.sure || other.name !== name);
  return doubt ? unsupported(`reading the style ${name} after ${doubt.name}: ${doubt.value}`) : rivals[0];
}

const written = ({ name, value, important }: Declaration) => `${name}: ${value}${important ? ' !important' : ''}`;

export function comparableStyle(element: Item): string {
  const list = inlineStyle(element);
  return list.every(({ sure }) => sure) ? list.map(written).sort().join('; ') : UNSURE + list.map(written).join('; ');
}

function cssText(element: Item): string {
  const list = inlineStyle(element);
  // Four sides are written back as one shorthand.
  const sides = list.filter(({ name }) => /(^|-)(top|right|bottom|left)$/.test(name));
  if (sides.length > 3 || list.some(({ sure }) => !sure)) unsupported('reading this style as text');
  return list.map((declaration) => `${written(declaration)};`).join(' ');
}

function setProperty(element: Item, name: string, value: unknown, important = false): void {
  const style = styleOf(element);
  const before = JSON.stringify(style.declarations);
  declare(style.declarations, name, textOrEmpty(value).trim(), important);
  if (JSON.stringify(style.declarations) === before) return;
  style.edited = true;
  if (!element.attrs.has('style')) element.attrs.set('style', '');
}

function setCssText(element: Item, text: unknown): void {
  setAttribute(element, 'style', textOrEmpty(text));
  styleOf(element).edited = true;
}

const nameOf = (name: unknown) => `${name}`.startsWith('--') ? `${name}` : `${name}`.toLowerCase();
const read = (element: Item, name: string) => lookUp(inlineStyle(element), name)?.value ?? '';

faces.implement('CSSStyleDeclaration', {
  get cssText() {
    return cssText(this);
  },
  set cssText(text) {
    setCssText(this, text);
  },
  getPropertyValue(name: unknown) {
    return read(this, nameOf(name));
  },
  setProperty(name: unknown, value: unknown, priority: unknown = '') {
    if (!/^(important)?$/i.test(textOrEmpty(priority))) return;
    setProperty(this, nameOf(name), value, !!priority);
  },
  removeProperty(name: unknown) {
    const old = inlineStyle(this).find((other) => other.name === nameOf(name));
    setProperty(this, nameOf(name), '');
    return old?.value ?? '';
  },
});

const createStyle = (element: Item) =>
  faces.make('CSSStyleDeclaration', element, {
    get(target, key, face) {
      if (key === Symbol.iterator || key === '0') unsupported('listing a style');
      const name = PROPERTIES.get(key as string);
      return name ? read(element, name) : Reflect.get(target, key, face);
    },
    set(target, key, value, face) {
      const name = PROPERTIES.get(key as string);
      return name ? (setProperty(element, name, value), true) : Reflect.set(target, key, value, face);
    },
    has: (target, key) => PROPERTIES.has(key as string) || key in target,
  });

property(
  'HTMLElement SVGElement',
  'style',
  (element) => kept(element, 'style', () => createStyle(element)),
  setCssText,
);
hooks.attribute.push((element, name) => void (name === 'style' && styles.delete(element)));
hooks.computed.set('style', (element) => styles.get(element)?.edited ? cssText(element) : element.attrs.get('style')!);
hooks.cloned.push((from, to) => {
  const style = styles.get(from);
  if (style) styles.set(to, { ...style, declarations: [...style.declarations] });
});
