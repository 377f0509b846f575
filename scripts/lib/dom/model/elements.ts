// The members of Element and HTMLElement, other than reflected attributes.
import { classList, dataset, liveList } from './collections.ts';
import { innerText } from './display.ts';
import { textOrEmpty } from './interfaces.ts';
import { innerHtml, outerHtml, parse } from './markup.ts';
import { getters, methods, property } from './members.ts';
import { replace, tagName } from './nodes.ts';
import { matcher } from './selectors.ts';
import * as tree from './tree.ts';
import { cached, children, insert, is, nodes, setAttribute, type TreeNode } from './tree.ts';
import { unsupported } from './unsupported.ts';

const nameOf = (element: TreeNode, name: unknown): string => element.svg ? `${name}` : `${name}`.toLowerCase();

function checkedName(element: TreeNode, name: unknown): string {
  return /^[a-z_][\w:.-]*$/i.test(`${name}`) ? nameOf(element, name) : unsupported(`the attribute name ${name}`);
}

function insertAdjacent(element: TreeNode, where: unknown, make: (parent: TreeNode) => TreeNode): TreeNode | null {
  const places: Record<string, [TreeNode | null, TreeNode | null]> = {
    beforebegin: [element.parentNode, element],
    afterbegin: [element, element.firstChild],
    beforeend: [element, null],
    afterend: [element.parentNode, element.nextSibling],
  };
  const place = `${where}`.toLowerCase();
  if (!Object.hasOwn(places, place)) unsupported(`the position ${where}`);
  const [parent, before] = places[place];
  if (!parent) unsupported('inserting beside an element that has no parent');
  const node = make(parent);
  insert(parent, node, before);
  return node;
}

getters('Element', {
  tagName,
  localName: (element) => element.localName,
  namespaceURI: (element) => element.svg ? 'http://www.w3.org/2000/svg' : 'http://www.w3.org/1999/xhtml',
  shadowRoot: () => null,
});
getters('HTMLElement SVGElement', { dataset: (element) => cached(element, 'dataset', () => dataset(element)) });
getters('HTMLTemplateElement', { content: (template) => template.templateContent });
property(
  'Element',
  'classList',
  (element) => cached(element, 'classList', () => classList(element)),
  (element, text) => setAttribute(element, 'class', `${text}`),
);
property('Element', 'innerHTML', innerHtml, (element, html) => {
  tree.replaceAll(element.templateContent ?? element, parse(textOrEmpty(html), element));
});
property('Element', 'outerHTML', outerHtml, (element, html) => {
  replace(element, parse(textOrEmpty(html), element.parentElement ?? unsupported('outerHTML without a parent')));
});
property('HTMLElement', 'innerText', innerText, (element, text) => {
  if (/[\r\n]/.test(`${text}`) || is(element, 'script')) unsupported('setting this innerText');
  tree.setText(element, textOrEmpty(text));
});

methods('Element', {
  getAttribute: (element, name) => element.attrs.get(nameOf(element, name)) ?? null,
  getAttributeNames: (element) => [...element.attrs.keys()],
  hasAttribute: (element, name) => element.attrs.has(nameOf(element, name)),
  hasAttributes: (element) => element.attrs.size > 0,
  setAttribute: (element, name, value) => setAttribute(element, checkedName(element, name), `${value}`),
  removeAttribute: (element, name) => setAttribute(element, nameOf(element, name), undefined),
  toggleAttribute(element, name, force = undefined as never) {
    const had = element.attrs.has(checkedName(element, name));
    const wanted = force === undefined ? !had : !!force;
    if (wanted !== had) setAttribute(element, nameOf(element, name), wanted ? '' : undefined);
    return wanted;
  },
  matches: (element, selector) => matcher(selector, element)(element),
  closest: (element, selector) => tree.closest(element, matcher(selector, element)),
  insertAdjacentElement(element, where, other) {
    if (nodes.of(other).nodeType !== 1) unsupported('a value of the wrong type');
    return insertAdjacent(element, where, () => nodes.of(other));
  },
  insertAdjacentText: (element, where, text) => void insertAdjacent(element, where, () => tree.createText(`${text}`)),
  insertAdjacentHTML: (element, where, html) => void insertAdjacent(element, where, (at) => parse(`${html}`, at)),
});

const childrenNamed = (parent: TreeNode, tag: string): TreeNode[] => children(parent).filter((child) => is(child, tag));
const cells = (row: TreeNode): TreeNode[] => children(row).filter((child) => is(child, 'td') || is(child, 'th'));

function tableRows(table: TreeNode): TreeNode[] {
  if (childrenNamed(table, 'tr').length) unsupported('a row outside a table section');
  const sections = ['thead', 'tbody', 'tfoot'].flatMap((tag) => childrenNamed(table, tag));
  return sections.flatMap((section) => childrenNamed(section, 'tr'));
}

const collection = (key: string, find: (parent: TreeNode) => TreeNode[]) => (parent: TreeNode) =>
  cached(parent, key, () => liveList('HTMLCollection', () => find(parent)));

getters('HTMLTableElement', {
  rows: collection('rows', tableRows),
  tBodies: collection('tBodies', (table) => childrenNamed(table, 'tbody')),
});
getters('HTMLTableSectionElement', { rows: collection('rows', (section) => childrenNamed(section, 'tr')) });
getters('HTMLTableRowElement', { cells: collection('cells', cells) });
getters('HTMLTableCellElement', {
  cellIndex: (cell) => is(cell.parentNode, 'tr') ? cells(cell.parentNode!).indexOf(cell) : -1,
});
