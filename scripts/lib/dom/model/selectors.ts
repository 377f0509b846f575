// CSS selectors. css-select accepts more than browsers do, so only a plain grammar is passed to it.
import { compile, type Options } from 'css-select';
import { isChecked, isDisabled } from './controls.ts';
import { childNodes, focus, html, root, type TreeNode } from './tree.ts';
import { unsupported } from './unsupported.ts';

let scope: TreeNode;

const STATES: Record<string, (element: TreeNode) => boolean> = {
  scope: (element) => element === (scope === root ? html : scope),
  checked: (element) => element.indeterminate ? unsupported(':checked on an indeterminate box') : isChecked(element),
  disabled: isDisabled,
  focus: (element) => element === focus.element,
};

/** css-select puts names in lower case, and SVG has some like viewBox. */
const spelling = (element: TreeNode, name: string) =>
  element.svg && [...element.attrs.keys()].find((other) => other.toLowerCase() === name) || name;

const OPTIONS = {
  cacheResults: false,
  relativeSelector: false,
  pseudos: Object.fromEntries(Object.entries(STATES).map(([name, test]) => [`is-${name}`, test])),
  adapter: {
    isTag: (node: TreeNode): node is TreeNode => node.nodeType === 1,
    getAttributeValue: (element: TreeNode, name: string) => element.attrs.get(spelling(element, name)),
    hasAttrib: (element: TreeNode, name: string) => element.attrs.has(spelling(element, name)),
    getName: (element: TreeNode) => element.localName,
    getChildren: childNodes,
    getParent: (node: TreeNode) => node.parentNode,
    getSiblings: (node: TreeNode) => node.parentNode ? childNodes(node.parentNode) : [node],
    prevElementSibling: (node: TreeNode) => node.previousElementSibling,
  },
} as unknown as Options<TreeNode, TreeNode>;

const NAME = String.raw`-?(?:[a-zA-Z_\u00a0-\uffff]|\\[^\da-fA-F\n])(?:[\w\u00a0-\uffff-]|\\[^\da-fA-F\n])*`;
const ATTRIBUTE = String.raw`\[\s*[a-zA-Z_][\w-]*\s*(?:[\^$*]?=\s*(?:${NAME}|"[^"\\\n]*"|'[^'\\\n]*')\s*)?\]`;
const POSITION = String.raw`:(?:(?:first|last|only)-(?:child|of-type)|nth-(?:last-)?(?:child|of-type)` +
  String.raw`\(\s*(?:odd|even|-?\d+|[2-9]n(?:\s*[+-]\s*\d+)?|-?n\s*\+\s*[2-9])\s*\))`;
const STATE = `:(${Object.keys(STATES).join('|')})(?![\\w(-])`;
const SIMPLE = new RegExp(`[.#]${NAME}|${ATTRIBUTE}|${POSITION}|${STATE}`, 'g');
// The grammar left once every simple selector is "§".
const COMPOUND = String.raw`(?:(?:[a-zA-Z][\w-]*|\*)§*|§+)`;
const COMPLEX = String.raw`${COMPOUND}(?:(?:\s*[>+~]\s*|\s+)${COMPOUND})*`;
const LIST = String.raw`\s*${COMPLEX}(?:\s*,\s*${COMPLEX})*\s*`;
const NESTED = new RegExp(String.raw`:(?:not|is)\(${LIST}\)`);
const WHOLE = new RegExp(`^${LIST}$`);

const compiled = new Map<string, (element: TreeNode) => boolean>();

function compileSelector(selector: string): (element: TreeNode) => boolean {
  let shape = selector.replace(SIMPLE, '§');
  while (NESTED.test(shape)) shape = shape.replace(NESTED, '§');
  if (!WHOLE.test(shape) || /§|[^\S ]/.test(selector)) unsupported(`the selector ${selector}`);
  return compile(selector.replace(SIMPLE, (simple, state) => state ? `:is-${state}` : simple), OPTIONS);
}

export function matcher(selector: unknown, within: TreeNode): (element: TreeNode) => boolean {
  const text = `${selector}`;
  if (!compiled.has(text)) compiled.set(text, compileSelector(text));
  scope = within;
  return compiled.get(text)!;
}
