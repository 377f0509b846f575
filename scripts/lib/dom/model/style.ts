// Inline styles. A script can read and change a style only if css-values.ts knows every declaration in it.
import { UNINTERPRETED } from '../protocol.ts';
import { hyphenate, isIndex } from './collections.ts';
import { canonical, isKnownProperty } from './css-values.ts';
import { splitWords, textOrEmpty, WrapperMap } from './interfaces.ts';
import { property } from './members.ts';
import names from './names.json' with { type: 'json' };
import { cached, hooks, setAttribute, type TreeNode } from './tree.ts';
import { unsupported } from './unsupported.ts';

type Declarations = Map<string, string>;

const PROPERTIES = new Set(splitWords(names.css).map(hyphenate));
const styles = new WrapperMap<TreeNode>();

function parse(text: string): Declarations | undefined {
  const declarations: Declarations = new Map();
  for (const part of text.split(';').filter((part) => /[^ \n]/.test(part))) {
    const [, name, written] = /^[ \n]*([a-z-]+) *: *(.*?)[ \n]*$/.exec(part) ?? [];
    const value = name && canonical(name, written);
    if (!value || declarations.has(name)) return;
    declarations.set(name, value);
  }
  return declarations;
}

const parseOrDecline = (text = ''): Declarations => parse(text) ?? unsupported(`the style ${text}`);
const declarationsOf = (element: TreeNode): Declarations => parseOrDecline(element.attrs.get('style'));
const toLines = (declarations: Declarations): string[] => [...declarations].map(([name, value]) => `${name}: ${value}`);
const toText = (declarations: Declarations): string => toLines(declarations).map((line) => `${line};`).join(' ');

/** Text that the model cannot interpret is marked: it equals only the same text, and may equal any other style. */
export function comparableStyle(element: TreeNode): string {
  const text = element.attrs.get('style') ?? '';
  const declarations = parse(text);
  return declarations ? toLines(declarations).sort().join('; ') : UNINTERPRETED + text;
}

function write(element: TreeNode, declarations: Declarations): void {
  setAttribute(element, 'style', toText(declarations));
  element.styleEdited = true;
}

function getProperty(element: TreeNode, name: string): string {
  return isKnownProperty(name) ? declarationsOf(element).get(name) ?? '' : unsupported(`the style ${name}`);
}

function setProperty(element: TreeNode, name: string, text: string): void {
  const value = text && (canonical(name, text) ?? unsupported(`the style ${name}: ${text}`));
  if (value === getProperty(element, name)) return;
  const declarations = declarationsOf(element);
  if (value) declarations.set(name, value);
  else declarations.delete(name);
  write(element, declarations);
}

const setCssText = (element: TreeNode, text: unknown): void => write(element, parseOrDecline(textOrEmpty(text)));

styles.implement('CSSStyleDeclaration', {
  get cssText() {
    return toText(declarationsOf(this));
  },
  set cssText(text) {
    setCssText(this, text);
  },
  getPropertyValue(name: unknown) {
    return getProperty(this, `${name}`);
  },
  setProperty(name: unknown, value: unknown, priority = '') {
    if (priority !== '') unsupported('the priority of a style');
    setProperty(this, `${name}`, textOrEmpty(value));
  },
  removeProperty(name: unknown) {
    const old = getProperty(this, `${name}`);
    setProperty(this, `${name}`, '');
    return old;
  },
});

function propertyName(key: string | symbol): string | undefined {
  if (typeof key === 'symbol') return;
  if (isIndex(key) || /webkit/i.test(key)) unsupported(`style.${key}`);
  return PROPERTIES.has(hyphenate(key)) ? hyphenate(key) : undefined;
}

const createStyle = (element: TreeNode): object =>
  styles.make('CSSStyleDeclaration', element, {
    get(target, key, wrapper) {
      const name = propertyName(key);
      return name ? getProperty(element, name) : Reflect.get(target, key, wrapper);
    },
    set(target, key, value, wrapper) {
      const name = propertyName(key);
      if (!name) return Reflect.set(target, key, value, wrapper);
      setProperty(element, name, textOrEmpty(value));
      return true;
    },
    has: (target, key) => !!propertyName(key) || key in target,
    ownKeys: () => unsupported("listing a style's keys"),
  });

property(
  'HTMLElement SVGElement',
  'style',
  (element) => cached(element, 'style', () => createStyle(element)),
  setCssText,
);
hooks.attribute.push((element, name) => {
  // Chromium sometimes leaves an empty attribute behind.
  if (name === 'style' && element.styleEdited && !element.attrs.has(name)) unsupported('removing an edited style');
});
