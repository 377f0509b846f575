// Node, and the members that elements, fragments and the document share.
import { classesOf, liveList, staticList } from './collections.ts';
import { prototypes, splitWords, textOrEmpty } from './interfaces.ts';
import { getters, methods, property } from './members.ts';
import { matcher } from './selectors.ts';
import * as tree from './tree.ts';
import { cached, childNodes, children, descendants, insert, nodes, remove, root, type TreeNode } from './tree.ts';
import { unsupported } from './unsupported.ts';

const isText = (node: TreeNode) => node.nodeType === 3 || node.nodeType === 8;
const optional = (wrapper: unknown) => wrapper === null || wrapper === undefined ? null : nodes.of(wrapper);
const NODE_NAMES: Record<number, string> = { 3: '#text', 8: '#comment', 9: '#document', 11: '#document-fragment' };

export const tagName = (element: TreeNode): string => element.svg ? element.localName : element.localName.toUpperCase();

function toNode(values: unknown[]): TreeNode {
  const items = values.map((value) => nodes.has(value) ? nodes.of(value) : tree.createText(`${value}`));
  if (items.length === 1) return items[0];
  const fragment = tree.createFragment();
  for (const item of items) insert(fragment, item);
  return fragment;
}

function siblingOutside(node: TreeNode, side: 'nextSibling' | 'previousSibling', values: unknown[]): TreeNode | null {
  let sibling = node[side];
  while (sibling?.wrapper && values.includes(sibling.wrapper)) sibling = sibling[side];
  return sibling;
}

function childOf(parent: TreeNode, wrapper: unknown): TreeNode {
  if (nodes.of(wrapper).parentNode !== parent) unsupported('removing a node from another parent');
  return nodes.of(wrapper);
}

export function replace(old: TreeNode, node: TreeNode): void {
  const parent = old.parentNode!;
  const next = old.nextSibling === node ? node.nextSibling : old.nextSibling;
  remove(old);
  insert(parent, node, next);
}

function position(node: TreeNode, other: TreeNode): number {
  if (node === other) return 0;
  if (tree.topOf(node) !== tree.topOf(other)) unsupported('the order of nodes in different trees');
  if (other.contains(node)) return 10;
  if (node.contains(other)) return 20;
  while (!node.parentNode!.contains(other)) node = node.parentNode!;
  for (let next = node.nextSibling; next; next = next.nextSibling) if (next === other || next.contains(other)) return 4;
  return 2;
}

const CONSTANTS = {
  ...{ ELEMENT_NODE: 1, TEXT_NODE: 3, COMMENT_NODE: 8, DOCUMENT_NODE: 9, DOCUMENT_FRAGMENT_NODE: 11 },
  ...{ DOCUMENT_POSITION_PRECEDING: 2, DOCUMENT_POSITION_FOLLOWING: 4 },
  ...{ DOCUMENT_POSITION_CONTAINS: 8, DOCUMENT_POSITION_CONTAINED_BY: 16 },
};
for (const owner of [Node, prototypes.get('Node')]) {
  Object.defineProperties(owner, Object.getOwnPropertyDescriptors(CONSTANTS));
}
// Inside an inline handler, these names mean the page's own functions and not the element's methods.
const UNSCOPABLE = { after: true, append: true, before: true, prepend: true, remove: true, replaceWith: true };
Object.defineProperty(prototypes.get('Node'), Symbol.unscopables, { value: UNSCOPABLE });

getters('Node', {
  nodeType: (node) => node.nodeType,
  nodeName: (node) => NODE_NAMES[node.nodeType] ?? tagName(node),
  ownerDocument: (node) => node.isConnected && node !== root ? root : unsupported('ownerDocument outside the page'),
  isConnected: (node) => node.isConnected,
  parentNode: (node) => node.parentNode,
  parentElement: (node) => node.parentElement,
  firstChild: (node) => node.firstChild,
  lastChild: (node) => node.lastChild,
  nextSibling: (node) => node.nextSibling,
  previousSibling: (node) => node === tree.html ? unsupported('the doctype') : node.previousSibling,
  childNodes: (node) => cached(node, 'childNodes', () => liveList('NodeList', () => childNodes(node))),
});

function setData(node: TreeNode, text: unknown): void {
  if (isText(node)) node.data = `${text ?? ''}`;
}

const textOf = (node: TreeNode): string =>
  node.nodeType === 11
    ? childNodes(node).map((child) => child.nodeType === 8 ? '' : child.textContent).join('')
    : node.textContent;
property('Node', 'nodeValue', (node) => isText(node) ? node.data : null, setData);
property('Node', 'textContent', textOf, (node, text) => {
  if (isText(node)) setData(node, text);
  else if (node !== root) tree.setText(node, `${text ?? ''}`);
});
getters('HTMLScriptElement', { textContent: textOf });
property('CharacterData', 'data', (node) => node.data, (node, text) => node.data = textOrEmpty(text));
getters('CharacterData', { length: (node) => node.data.length });

methods('Node', {
  hasChildNodes: (node) => !!node.firstChild,
  getRootNode: (node) => tree.topOf(node),
  contains: (node, other) => node === optional(other) || node.contains(optional(other)),
  compareDocumentPosition: (node, other) => position(node, nodes.of(other)),
  cloneNode: (node, deep = false as never) => tree.clone(node, !!deep),
  appendChild(node, child) {
    insert(node, nodes.of(child));
    return child;
  },
  insertBefore(node, child, before) {
    insert(node, nodes.of(child), optional(before));
    return child;
  },
  removeChild(node, child) {
    remove(childOf(node, child));
    return child;
  },
  replaceChild(node, child, old) {
    replace(childOf(node, old), nodes.of(child));
    return old;
  },
});

const PARENTS = 'Element Document DocumentFragment';
getters(PARENTS, {
  children: (node) => cached(node, 'children', () => liveList('HTMLCollection', () => children(node))),
  childElementCount: (node) => children(node).length,
  firstElementChild: (node) => children(node)[0] ?? null,
  lastElementChild: (node) => children(node).at(-1) ?? null,
});
methods(PARENTS, {
  append: (node, ...values) => insert(node, toNode(values)),
  prepend: (node, ...values) => insert(node, toNode(values), node.firstChild),
  replaceChildren: (node, ...values) => tree.replaceAll(node, toNode(values)),
  querySelector: (node, selector) => descendants(node).find(matcher(selector, node)) ?? null,
  querySelectorAll: (node, selector) => staticList(descendants(node).filter(matcher(selector, node))),
});

const search = (node: TreeNode, key: string, test: (element: TreeNode) => boolean): object =>
  cached(node, key, () => liveList('HTMLCollection', () => descendants(node).filter(test)));
methods('Element Document', {
  getElementsByTagName(node, tag) {
    if (!/^([a-z\d]+|\*)$/.test(tag)) unsupported(`the tag name ${tag}`);
    return search(node, `tag ${tag}`, (element) => tag === '*' || element.localName === tag);
  },
  getElementsByClassName(node, classes) {
    const wanted = splitWords(`${classes}`);
    const hasAll = (element: TreeNode) => wanted.every((name) => classesOf(element).includes(name));
    return search(node, `class ${classes}`, (element) => wanted.length > 0 && hasAll(element));
  },
});
methods('Document DocumentFragment', { getElementById: (node, id) => tree.byId(`${id}`, node) });

getters('Element CharacterData', {
  nextElementSibling: (node) => node.nextElementSibling,
  previousElementSibling: (node) => node.previousElementSibling,
});
methods('Element CharacterData', {
  remove: (node) => remove(node),
  before(node, ...values) {
    const [parent, previous] = [node.parentNode, siblingOutside(node, 'previousSibling', values)];
    if (parent) insert(parent, toNode(values), previous ? previous.nextSibling : parent.firstChild);
  },
  after(node, ...values) {
    const [parent, next] = [node.parentNode, siblingOutside(node, 'nextSibling', values)];
    if (parent) insert(parent, toNode(values), next);
  },
  replaceWith(node, ...values) {
    const [parent, next] = [node.parentNode, siblingOutside(node, 'nextSibling', values)];
    if (!parent) return;
    const added = toNode(values);
    if (node.parentNode === parent) replace(node, added);
    else insert(parent, added, next);
  },
});
