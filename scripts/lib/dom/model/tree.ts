// linkedom holds the tree. Attributes and form state live beside it, since linkedom's differ from a browser's.
import { parseJSON } from 'linkedom';
import { domError, Family, unsupported } from './interfaces.ts';
import names from './names.json' with { type: 'json' };

export type Listener = { type: string; callback: unknown; capture: boolean; once: boolean; removed?: boolean };
export type Target = { face?: object; listeners?: Listener[]; handlers?: Map<string, Handler> };
export type Handler = { value: unknown; listener: Listener };

export type Item = Target & {
  nodeType: number;
  localName: string;
  data: string;
  readonly textContent: string;
  readonly parentNode: Item | null;
  readonly parentElement: Item | null;
  readonly firstChild: Item | null;
  readonly lastChild: Item | null;
  readonly nextSibling: Item | null;
  readonly previousSibling: Item | null;
  readonly nextElementSibling: Item | null;
  readonly previousElementSibling: Item | null;
  readonly isConnected: boolean;
  contains(other: Item | null): boolean;
  insertBefore(node: Item, before: Item | null): void;
  remove(): void;

  attrs: Map<string, string>;
  svg?: boolean;
  /** A template's content. */
  inert?: Item;
  /** Objects that must be the same on every read, such as `classList`. */
  kept?: Map<string, object>;
  /** Live form state; undefined until something sets it. */
  typed?: string;
  on?: boolean;
  dirty?: boolean;
  /** An indeterminate checkbox, or a select with nothing chosen. */
  mixed?: boolean;
  complaint?: string;
  busy?: boolean;
};

const store = parseJSON('[9,-1]') as unknown as Item & Record<`create${string}`, (text?: string) => Item>;
export const root: Item = store;
const LinkedomTarget = Object.getPrototypeOf(Object.getPrototypeOf(Object.getPrototypeOf(store.createTextNode(''))));
export const expose = (value: unknown): unknown =>
  typeof value === 'object' && value instanceof LinkedomTarget.constructor ? faceOf(value as Item) : value;
export const nodes = new Family<Item>(expose);

export const TAGS = new Map(Object.entries(names.tags));
const SVG_TAGS = new Map(Object.entries(names.svgTags));
const OTHER_NODES: Record<number, string> = { 3: 'Text', 8: 'Comment', 9: 'HTMLDocument', 11: 'DocumentFragment' };

/** How the other files keep their state in step with the tree. */
export const hooks = {
  inserted: [] as ((node: Item) => void)[],
  removing: [] as ((node: Item) => void)[],
  removed: [] as ((parent: Item) => void)[],
  attribute: [] as ((element: Item, name: string, old: string | undefined) => void)[],
  cloned: [] as ((from: Item, to: Item) => void)[],
  /** Attributes whose text is computed when read. */
  computed: new Map<string, (element: Item) => string>(),
  /** Elements whose faces answer to their children's names or indexes. */
  exotic: new Map<string, (element: Item) => ProxyHandler<object>>(),
};
export const changes = { count: 0 };
export const focus = { on: null as Item | null };

export function faceOf(node: Item): object {
  if (node.face) return node.face;
  if (node.nodeType !== 1) return node.face = nodes.make(OTHER_NODES[node.nodeType], node);
  const name = node.svg ? SVG_TAGS.get(node.localName) ?? 'SVGElement' : TAGS.get(node.localName)?.[0] ?? 'HTMLElement';
  return node.face = nodes.make(name, node, hooks.exotic.get(node.localName)?.(node));
}

export function kept(node: Item, key: string, make: () => object): object {
  node.kept ??= new Map();
  if (!node.kept.has(key)) node.kept.set(key, make());
  return node.kept.get(key)!;
}

export const createText = (text: string): Item => store.createTextNode(text);
export const createComment = (text: string): Item => store.createComment(text);
export const createFragment = (): Item => store.createDocumentFragment();

export function createElement(tag: string, svg = false): Item {
  const known = svg ? SVG_TAGS.has(tag) : TAGS.has(tag) || /^[a-z][a-z\d]*-[a-z\d-]*$/.test(tag);
  if (!known || /^(iframe|embed|object|base|noscript)$/.test(tag)) unsupported(`<${tag}>`);
  // A neutral name keeps linkedom's own element classes out of it.
  const element = store.createElement('x');
  element.localName = tag;
  element.attrs = new Map();
  element.svg = svg;
  if (tag === 'template') element.inert = createFragment();
  return element;
}

export const is = (node: Item | null | undefined, tag: string): boolean => node?.localName === tag && !node.svg;

export function attribute(element: Item, name: string): string | undefined {
  const value = element.attrs.get(name);
  return value === undefined ? value : hooks.computed.get(name)?.(element) ?? value;
}

export function setAttribute(element: Item, name: string, value: string | undefined): void {
  const old = element.attrs.get(name);
  if (value !== undefined) element.attrs.set(name, value);
  else if (!element.attrs.delete(name)) return;
  changes.count++;
  for (const hook of hooks.attribute) hook(element, name, old);
}

export function childNodes(parent: Item): Item[] {
  const found = [];
  for (let node = parent.firstChild; node; node = node.nextSibling) found.push(node);
  return found;
}

export const children = (parent: Item): Item[] => childNodes(parent).filter((node) => node.nodeType === 1);

export function descendants(parent: Item, found: Item[] = []): Item[] {
  for (let node = parent.firstChild; node; node = node.nextSibling) {
    if (node.nodeType !== 1) continue;
    found.push(node);
    descendants(node, found);
  }
  return found;
}

export function closest(from: Item | null, test: (element: Item) => unknown): Item | null {
  while (from && !test(from)) from = from.parentElement;
  return from;
}

export const topOf = (node: Item): Item => node.parentNode ? topOf(node.parentNode) : node;
export const byId = (id: string, within = root): Item | null =>
  id && descendants(within).find((element) => element.attrs.get('id') === id) || null;
export const part = (tag: string): Item | null =>
  root.firstChild && children(root.firstChild).find((element) => is(element, tag)) || null;

function detach(parent: Item, gone: Item[]): void {
  for (const node of gone) {
    for (const hook of hooks.removing) hook(node);
    node.remove();
    changes.count++;
  }
  if (gone.length) { for (const hook of hooks.removed) hook(parent); }
}

export const remove = (node: Item): void => void (node.parentNode && detach(node.parentNode, [node]));

export function insert(parent: Item, node: Item, before: Item | null = null): void {
  if (parent === root && root.firstChild) unsupported('a second child of the document');
  if (parent.nodeType === 3 || parent.nodeType === 8 || node === root || node === parent || node.contains(parent)) {
    throw domError('HierarchyRequestError', 'the node cannot be inserted here');
  }
  if (before && before.parentNode !== parent) throw domError('NotFoundError', 'the reference node is not a child');
  if (before === node) before = node.nextSibling;
  for (const each of node.nodeType === 11 ? childNodes(node) : [node]) {
    remove(each);
    parent.insertBefore(each, before);
    changes.count++;
    if (each.nodeType === 1) { for (const hook of hooks.inserted) hook(each); }
  }
}

export function replaceAll(parent: Item, node?: Item): void {
  detach(parent, childNodes(parent));
  if (node) insert(parent, node);
}

export const setText = (parent: Item, text: string): void => replaceAll(parent, text ? createText(text) : undefined);

export function clone(node: Item, deep: boolean): Item {
  if (node === root) unsupported('a copy of the document');
  if (node.nodeType === 3) return createText(node.data);
  if (node.nodeType === 8) return createComment(node.data);
  const copy = node.nodeType === 11 ? createFragment() : createElement(node.localName, node.svg);
  for (const [name, value] of node.attrs ?? []) setAttribute(copy, name, value);
  if (deep) { for (const child of childNodes(node)) insert(copy, clone(child, true)); }
  if (deep && node.inert) copy.inert = clone(node.inert, true);
  for (const hook of hooks.cloned) hook(node, copy);
  return copy;
}
