import type { SnapshotNode } from '../protocol.ts';
import { attribute, document, focused, getter, isHtml, localName, method } from './natives.ts';

const firstChild = getter<Node | null>(Node, 'firstChild');
const nextSibling = getter<Node | null>(Node, 'nextSibling');
const nodeType = getter<number>(Node, 'nodeType');
const data = getter<string>(CharacterData, 'data');
const attributeNames = method<string[]>(Element, 'getAttributeNames');

const live = (owner: { prototype: object }, ...names: string[]) =>
  names.map((name) => [name, getter<string | boolean>(owner, name)] as const);
const LIVE_STATE = new Map([
  ['input', live(HTMLInputElement, 'value', 'checked', 'indeterminate')],
  ['textarea', live(HTMLTextAreaElement, 'value')],
  ['option', live(HTMLOptionElement, 'selected')],
]);

/** Lists the document's elements and text in order, with the state that attributes do not show. */
export function snapshot(styleOf: (element: Element) => string): SnapshotNode[] {
  const nodes: SnapshotNode[] = [];
  const active = focused(document);
  const visit = (parent: Node, depth: number) => {
    for (let node = firstChild(parent); node; node = nextSibling(node)) {
      const type = nodeType(node);
      if (type === 3) nodes.push([depth, data(node)]);
      if (type !== 1) continue;
      const element = node as Element;
      const tag = localName(element);
      const attributes: Record<string, string> = Object.create(null);
      const state: Record<string, string | boolean> = {};
      for (const name of attributeNames(element)) {
        attributes[name] = name === 'style' ? styleOf(element) : attribute(element, name) ?? '';
      }
      const reads = LIVE_STATE.get(tag);
      for (const [name, read] of reads && isHtml(element) ? reads : []) state[name] = read(element);
      if (element === active && tag !== 'body') state.focus = true;
      nodes.push([depth, tag, attributes, state]);
      visit(element, depth + 1);
    }
  };
  visit(document, 0);
  return nodes;
}
