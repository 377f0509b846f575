// Node, and the members that elements, fragments and the document share.
import { classesOf, liveList, staticList } from './collections.ts';
import { constructors, domError, prototypes, textOrEmpty, unsupported, words } from './interfaces.ts';
import { methods, property, readers } from './members.ts';
import { matcher } from './selectors.ts';
import * as tree from './tree.ts';
import { childNodes, children, descendants, insert, type Item, kept, nodes, remove, root } from './tree.ts';

const isText = (node: Item) => node.nodeType === 3 || node.nodeType === 8;
const optional = (face: unknown) => face === null || face === undefined ? null : nodes.of(face);
const NODE_NAMES: Record<number, string> = { 3: '#text', 8: '#comment', 9: '#document', 11: '#document-fragment' };

export const tagName = (element: Item): string => element.svg ? element.localName : element.localName.toUpperCase();

function gather(values: unknown[]): Item {
  const items = values.map((value) => nodes.has(value) ? nodes.of(value) : tree.createText(`${value}`));
  if (items.length === 1) return items[0];
  const fragment = tree.createFragment();
  for (const item of items) insert(fragment, item);
  return fragment;
}

function siblingOutside(node: Item, side: 'nextSibling' | 'previousSibling', values: unknown[]): Item | null {
  let sibling = node[side];
  while (sibling?.face && values.includes(sibling.face)) sibling = sibling[side];
  return sibling;
}

function childOf(parent: Item, face: unknown): Item {
  if (nodes.of(face).parentNode !== parent) throw domError('NotFoundError', 'the node is not a child of this one');
  return nodes.of(face);
}

export function replace(old: Item, node: Item): void {
  const parent = old.parentNode!;
  const next = old.nextSibling === node ? node.nextSibling : old.nextSibling;
  if (node.contains(parent)) throw domError('HierarchyRequestError', 'the new node holds the parent');
  remove(old);
  insert(parent, node, next);
}

function position(node: Item, other: Item): number {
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
constructors.set('DocumentFragment', () => tree.faceOf(tree.createFragment()));
constructors.set('Text', (_, text = '' as never) => tree.faceOf(tree.createText(`${text}`)));

readers('Node', {
  nodeType: (node) => node.nodeType,
  nodeName: (node) => NODE_NAMES[node.nodeType] ?? tagName(node),
  ownerDocument: (node) => node === root ? null : root,
  isConnected: (node) => node.isConnected,
  parentNode: (node) => node.parentNode,
  parentElement: (node) => node.parentElement,
  firstChild: (node) => node.firstChild,
  lastChild: (node) => node.lastChild,
  nextSibling: (node) => node.nextSibling,
  previousSibling: (node) => node.previousSibling,
  childNodes: (node) => kept(node, 'childNodes', () => liveList('NodeList', () => childNodes(node))),
});
const setData = (node: Item, text: unknown) => void (isText(node) && (node.data = textOrEmpty(text ?? null)));
const textOf = (node: Item): string =>
  node.nodeType === 11
    ? childNodes(node).map((child) => child.nodeType === 8 ? '' : child.textContent).join('')
    : node.textContent;
property('Node', 'nodeValue', (node) => isText(node) ? node.data : null, setData);
property('Node', 'textContent', textOf, (node, text) => {
  if (isText(node)) setData(node, text);
  else if (node !== root) tree.setText(node, `${text ?? ''}`);
});
property('HTMLScriptElement', 'textContent', textOf, () => unsupported('scripts'));
property('CharacterData', 'data', (node) => node.data, (node, text) => node.data = textOrEmpty(text));
readers('CharacterData', { length: (node) => node.data.length });

methods('Node', {
  hasChildNodes: (node) => !!node.firstChild,
  getRootNode: (node) => tree.topOf(node),
  contains: (node, other) => node === optional(other) || node.contains(optional(other)),
  isSameNode: (node, other) => node === optional(other),
  compareDocumentPosition: (node, other) => position(node, nodes.of(other)),
  cloneNode: (node, deep = false as never) => tree.clone(node, !!deep),
  appendChild: (node, child) => (insert(node, nodes.of(child)), child),
  insertBefore: (node, child, before) => (insert(node, nodes.of(child), optional(before)), child),
  removeChild: (node, child) => (remove(childOf(node, child)), child),
  replaceChild: (node, child, old) => (replace(childOf(node, old), nodes.of(child)), old),
});

const PARENTS = 'Element Document DocumentFragment';
readers(PARENTS, {
  children: (node) => kept(node, 'children', () => liveList('HTMLCollection', () => children(node))),
  childElementCount: (node) => children(node).length,
  firstElementChild: (node) => children(node)[0] ?? null,
  lastElementChild: (node) => children(node).at(-1) ?? null,
});
methods(PARENTS, {
  append: (node, ...values) => insert(node, gather(values)),
  prepend: (node, ...values) => insert(node, gather(values), node.firstChild),
  replaceChildren: (node, ...values) => tree.replaceAll(node, gather(values)),
  querySelector: (node, selector) => descendants(node).find(matcher(selector, node)) ?? null,
  querySelectorAll: (node, selector) => staticList(descendants(node).filter(matcher(selector, node))),
});

const search = (node: Item, test: (element: Item) => boolean) =>
  liveList('HTMLCollection', () => descendants(node).filter(test));
methods('Element Document', {
  getElementsByTagName: (node, tag) =>
    search(node, (element) => ['*', element.localName].includes(`${tag}`.toLowerCase())),
  getElementsByClassName(node, classes) {
    const wanted = words(`${classes}`);
    return search(node, (element) => wanted.length > 0 && wanted.every((name) => classesOf(element).includes(name)));
  },
});
methods('Document DocumentFragment', { getElementById: (node, id) => tree.byId(`${id}`, node) });

readers('Element CharacterData', {
  nextElementSibling: (node) => node.nextElementSibling,
  previousElementSibling: (node) => node.previousElementSibling,
});
methods('Element CharacterData', {
  remove: (node) => remove(node),
  before(node, ...values) {
    const [parent, previous] = [node.parentNode, siblingOutside(node, 'previousSibling', values)];
    if (parent) insert(parent, gather(values), previous ? previous.nextSibling : parent.firstChild);
  },
  after(node, ...values) {
    const [parent, next] = [node.parentNode, siblingOutside(node, 'nextSibling', values)];
    if (parent) insert(parent, gather(values), next);
  },
  replaceWith(node, ...values) {
    const [parent, next] = [node.parentNode, siblingOutside(node, 'nextSibling', values)];
    if (!parent) return;
    const added = gather(values);
    if (node.parentNode === parent) replace(node, added);
    else insert(parent, added, next);
  },
});
