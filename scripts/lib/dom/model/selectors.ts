// CSS selectors. css-select accepts more than browsers do, so only a plain grammar is passed to it.
import { compile, type Options } from 'css-select';
import { isChecked, isControl, isDisabled, typeOf, valueOf } from './controls.ts';
import { domError, unsupported } from './interfaces.ts';
import { attribute, childNodes, closest, descendants, focus, is, type Item, root } from './tree.ts';
import { isInvalid, isValidated } from './validity.ts';

let scope: Item;

const validity = (wanted: boolean) => (element: Item) =>
  is(element, 'form') || is(element, 'fieldset')
    ? descendants(element).some(isInvalid) !== wanted
    : isValidated(element) && isInvalid(element) !== wanted;

const STATES: Record<string, (element: Item) => boolean> = {
  scope: (element) => element === (scope === root ? root.firstChild : scope),
  root: (element) => element.parentNode === root,
  empty: (element) => childNodes(element).every((node) => node.nodeType !== 1 && (node.nodeType === 8 || !node.data)),
  checked: (element) => isChecked(element) && !(element.mixed && typeOf(element) === 'checkbox'),
  disabled: isDisabled,
  enabled: (element) => isControl(element) && !isDisabled(element),
  required: (element) => /^(input|select|textarea)$/.test(element.localName) && element.attrs.has('required'),
  valid: validity(true),
  invalid: validity(false),
  focus: (element) => element === focus.on,
  'focus-within': (element) =>
    closest(focus.on, (outer) => is(outer, 'dialog'))
      ? unsupported(':focus-within a dialog')
      : element.contains(focus.on),
  'placeholder-shown': (element) =>
    /^(input|textarea)$/.test(element.localName) && element.attrs.has('placeholder') && !valueOf(element),
  hover: () => false,
};

/** css-select puts names in lower case, and SVG has some like viewBox. */
const spelling = (element: Item, name: string) =>
  element.svg && [...element.attrs.keys()].find((other) => other.toLowerCase() === name) || name;

const OPTIONS = {
  cacheResults: false,
  relativeSelector: false,
  pseudos: Object.fromEntries(Object.entries(STATES).map(([name, test]) => [`is-${name}`, test])),
  adapter: {
    isTag: (node: Item): node is Item => node.nodeType === 1,
    getAttributeValue: (element: Item, name: string) => attribute(element, spelling(element, name)),
    hasAttrib: (element: Item, name: string) => element.attrs.has(spelling(element, name)),
    getName: (element: Item) => element.localName,
    getChildren: childNodes,
    getParent: (node: Item) => node.parentNode,
    getSiblings: (node: Item) => node.parentNode ? childNodes(node.parentNode) : [node],
    prevElementSibling: (node: Item) => node.previousElementSibling,
  },
} as unknown as Options<Item, Item>;

const NAME = String.raw`-?(?:[a-zA-Z_\u00a0-\uffff]|\\[^\da-fA-F\n])(?:[\w\u00a0-\uffff-]|\\[^\da-fA-F\n])*`;
const ATTRIBUTE = String.raw`\[\s*[a-zA-Z_][\w-]*\s*(?:[~|^$*]?=\s*(?:${NAME}|"[^"\\\n]*"|'[^'\\\n]*')(?:\s+i)?\s*)?\]`;
const POSITION = String.raw`:(?:(?:first|last|only)-(?:child|of-type)|nth-(?:last-)?(?:child|of-type)` +
  String.raw`\(\s*(?:odd|even|-?\d+|-?\d*n(?:\s*[+-]\s*\d+)?)\s*\))`;
const STATE = `:(${Object.keys(STATES).join('|')})(?![\\w(-])`;
const SIMPLE = new RegExp(`[.#]${NAME}|${ATTRIBUTE}|${POSITION}|${STATE}`, 'g');
// The grammar left once every simple selector is "§".
const COMPOUND = String.raw`(?:(?:[a-zA-Z][\w-]*|\*)§*|§+)`;
const COMPLEX = String.raw`${COMPOUND}(?:(?:\s*[>+~]\s*|\s+)${COMPOUND})*`;
const LIST = String.raw`\s*${COMPLEX}(?:\s*,\s*${COMPLEX})*\s*`;
const NESTED = new RegExp(String.raw`:(?:not|is|where)\(${LIST}\)|:has\(\s*[>+~]?${LIST}\)`);
const WHOLE = new RegExp(`^${LIST}$`);

const compiled = new Map<string, (element: Item) => boolean>();

function prepare(selector: string): (element: Item) => boolean {
  let shape = selector.replace(SIMPLE, '§');
  while (NESTED.test(shape)) shape = shape.replace(NESTED, '§');
  if (/^\s*($|[>+~,])|^[\w\s§>]*[.#](\d|$)/.test(shape)) {
    throw domError('SyntaxError', `'${selector}' is not a valid selector`);
  }
  if (!WHOLE.test(shape) || /§|:has\(.*:has\(/.test(selector)) unsupported(`the selector ${selector}`);
  return compile(selector.replace(SIMPLE, (simple, state) => state ? `:is-${state}` : simple), OPTIONS);
}

export function matcher(selector: unknown, within: Item): (element: Item) => boolean {
  const text = `${selector}`;
  if (!compiled.has(text)) compiled.set(text, prepare(text));
  scope = within;
  return compiled.get(text)!;
}
