// linkedom holds the tree. Attributes and form state are kept beside it, since linkedom's differ from a browser's.
import { parseJSON } from 'linkedom';
import { WrapperMap } from './interfaces.ts';
import names from './names.json' with { type: 'json' };
import { unsupported } from './unsupported.ts';

export type Listener = { type: string; callback: unknown; capture: boolean; once: boolean; removed?: boolean };
export type Handler = { value: unknown; listener: Listener };
export type Target = { wrapper?: object; listeners?: Listener[]; handlers?: Map<string, Handler> };

export type TreeNode = Target & {
  nodeType: number;
  localName: string;
  data: string;
  readonly textContent: string;
  readonly parentNode: TreeNode | null;
  readonly parentElement: TreeNode | null;
  readonly firstChild: TreeNode | null;
  readonly lastChild: TreeNode | null;
  readonly nextSibling: TreeNode | null;
  readonly previousSibling: TreeNode | null;
  readonly nextElementSibling: TreeNode | null;
  readonly previousElementSibling: TreeNode | null;
  readonly isConnected: boolean;
  contains(other: TreeNode | null): boolean;
  insertBefore(node: TreeNode, before: TreeNode | null): void;
  remove(): void;

  attrs: Map<string, string>;
  svg?: boolean;
  templateContent?: TreeNode;
  /** Objects that must be the same on every read, such as `classList`. */
  cached?: Map<string, object>;
  styleEdited?: boolean;
  /** These are undefined until a script or a step sets them. */
  liveValue?: string;
  checked?: boolean;
  checkedIsDirty?: boolean;
  indeterminate?: boolean;
  chosenOption?: TreeNode | null;
  leftSelect?: boolean;
};

const store = parseJSON('[9,-1]') as unknown as TreeNode & Record<`create${string}`, (text?: string) => TreeNode>;
export const root: TreeNode = store;
const LinkedomTarget = Object.getPrototypeOf(Object.getPrototypeOf(Object.getPrototypeOf(store.createTextNode(''))));
export const toWrapper = (value: unknown): unknown =>
  typeof value === 'object' && value instanceof LinkedomTarget.constructor ? wrapperOf(value as TreeNode) : value;
export const nodes = new WrapperMap<TreeNode>(toWrapper);

/** Each tag's interface and default display. */
export const TAGS = new Map(Object.entries(names.tags));
const SVG_TAGS = new Map(Object.entries(names.svgTags));
const OTHER_NODES: Record<number, string> = { 3: 'Text', 8: 'Comment', 9: 'HTMLDocument', 11: 'DocumentFragment' };

/** How the other files keep their state in step with the tree. */
export const hooks = {
  inserted: [] as ((element: TreeNode) => void)[],
  removing: [] as ((node: TreeNode) => void)[],
  attribute: [] as ((element: TreeNode, name: string, old: string | undefined) => void)[],
  /** For elements whose wrappers also have their children's names or indexes as properties. */
  proxies: new Map<string, (element: TreeNode) => ProxyHandler<object>>(),
};
export const changes = { count: 0 };
export const focus = { element: null as TreeNode | null };

function interfaceOf({ nodeType, localName, svg }: TreeNode): string {
  if (nodeType !== 1) return OTHER_NODES[nodeType];
  return svg ? SVG_TAGS.get(localName)! : TAGS.get(localName)![0];
}

export function wrapperOf(node: TreeNode): object {
  node.wrapper ??= nodes.make(interfaceOf(node), node, hooks.proxies.get(node.localName)?.(node));
  return node.wrapper;
}

export function cached(node: TreeNode, key: string, make: () => object): object {
  node.cached ??= new Map();
  if (!node.cached.has(key)) node.cached.set(key, make());
  return node.cached.get(key)!;
}

export const createText = (text: string): TreeNode => store.createTextNode(text);
export const createComment = (text: string): TreeNode => store.createComment(text);
export const createFragment = (): TreeNode => store.createDocumentFragment();

export function createElement(tag: string, svg = false): TreeNode {
  if (!(svg ? SVG_TAGS : TAGS).has(tag)) unsupported(`<${tag}>`);
  // A neutral name keeps linkedom from using its own element classes.
  const element = store.createElement('x');
  Object.assign(element, { localName: tag, attrs: new Map(), svg });
  if (tag === 'template') element.templateContent = createFragment();
  return element;
}

export const is = (node: TreeNode | null | undefined, tag: string): boolean => node?.localName === tag && !node.svg;

export function setAttribute(element: TreeNode, name: string, value: string | undefined): void {
  const old = element.attrs.get(name);
  if (value !== undefined) element.attrs.set(name, value);
  else if (!element.attrs.delete(name)) return;
  changes.count++;
  for (const hook of hooks.attribute) hook(element, name, old);
}

export function childNodes(parent: TreeNode): TreeNode[] {
  const found = [];
  for (let node = parent.firstChild; node; node = node.nextSibling) found.push(node);
  return found;
}

export const children = (parent: TreeNode): TreeNode[] => childNodes(parent).filter((node) => node.nodeType === 1);

export function descendants(parent: TreeNode, found: TreeNode[] = []): TreeNode[] {
  for (let node = parent.firstChild; node; node = node.nextSibling) {
    if (node.nodeType !== 1) continue;
    found.push(node);
    descendants(node, found);
  }
  return found;
}

export function closest(from: TreeNode | null, test: (element: TreeNode) => unknown): TreeNode | null {
  while (from && !test(from)) from = from.parentElement;
  return from;
}

export const topOf = (node: TreeNode): TreeNode => node.parentNode ? topOf(node.parentNode) : node;
export const byId = (id: string, within = root): TreeNode | null =>
  descendants(within).find((element) => id && element.attrs.get('id') === id) ?? null;

export const [html, head, body] = ['html', 'head', 'body'].map((tag) => createElement(tag));
root.insertBefore(html, null);
html.insertBefore(head, null);
html.insertBefore(body, null);

export function remove(node: TreeNode): void {
  if (node === html || node.parentNode === html) unsupported(`removing <${node.localName}>`);
  if (!node.parentNode) return;
  for (const hook of hooks.removing) hook(node);
  node.remove();
  changes.count++;
}

export function insert(parent: TreeNode, node: TreeNode, before: TreeNode | null = null): void {
  if (parent === root || parent === html) unsupported('a node outside <head> and <body>');
  const isCycle = node === root || node === parent || node.contains(parent) || node.templateContent === topOf(parent);
  if (parent.nodeType === 3 || parent.nodeType === 8 || isCycle || (before && before.parentNode !== parent)) {
    unsupported('an insertion that the DOM forbids');
  }
  if (before === node) before = node.nextSibling;
  for (const each of node.nodeType === 11 ? childNodes(node) : [node]) {
    remove(each);
    parent.insertBefore(each, before);
    changes.count++;
    if (each.nodeType !== 1) continue;
    for (const hook of hooks.inserted) hook(each);
  }
}

export function replaceAll(parent: TreeNode, node?: TreeNode): void {
  childNodes(parent).forEach(remove);
  if (node) insert(parent, node);
}

export function setText(parent: TreeNode, text: string): void {
  replaceAll(parent, text ? createText(text) : undefined);
}

export function clone(node: TreeNode, deep: boolean): TreeNode {
  if (node === root || /^(script|textarea)$/.test(node.localName)) unsupported('a copy of this node');
  if (node.nodeType === 3) return createText(node.data);
  if (node.nodeType === 8) return createComment(node.data);
  const copy = node.nodeType === 11 ? createFragment() : createElement(node.localName, node.svg);
  for (const [name, value] of node.attrs ?? []) setAttribute(copy, name, value);
  const { liveValue, checked, checkedIsDirty, indeterminate, styleEdited } = node;
  Object.assign(copy, { liveValue, checked, checkedIsDirty, indeterminate, styleEdited });
  if (!deep) return copy;
  for (const child of childNodes(node)) insert(copy, clone(child, true));
  if (node.templateContent) copy.templateContent = clone(node.templateContent, true);
  return copy;
}
