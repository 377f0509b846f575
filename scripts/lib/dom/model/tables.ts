import { liveList } from './collections.ts';
import { domError, unsupported } from './interfaces.ts';
import { methods, readers } from './members.ts';
import { children, closest, createElement, insert, is, type Item, remove } from './tree.ts';

const childrenNamed = (parent: Item, tag: string) => children(parent).filter((child) => is(child, tag));
const cells = (row: Item) => children(row).filter((child) => is(child, 'td') || is(child, 'th'));
const rows = (parent: Item): Item[] =>
  [
    ...childrenNamed(parent, 'thead'),
    ...children(parent).filter((child) => /^(tr|tbody)$/.test(child.localName)),
    ...childrenNamed(parent, 'tfoot'),
  ]
    .flatMap((part) => is(part, 'tr') ? [part] : childrenNamed(part, 'tr'));
const collection = (items: (parent: Item) => Item[]) => (parent: Item) =>
  liveList('HTMLCollection', () => items(parent));

function insertAt(parent: Item, siblings: Item[], index: number, tag: string): Item {
  if (index < -1 || index > siblings.length) throw domError('IndexSizeError', `the index ${index} is out of range`);
  if (is(parent, 'table') && !siblings.length) unsupported('insertRow on an empty table');
  const element = createElement(tag);
  const holder = is(parent, 'table') ? (siblings[index] ?? siblings.at(-1)).parentNode! : parent;
  insert(holder, element, siblings[index]);
  return element;
}

function deleteAt(siblings: Item[], index: number): void {
  if (index < -1 || index >= siblings.length) throw domError('IndexSizeError', `the index ${index} is out of range`);
  if (siblings.length) remove(siblings.at(index)!);
}

readers('HTMLTableElement', {
  tBodies: collection((table) => childrenNamed(table, 'tbody')),
  tHead: (table) => childrenNamed(table, 'thead')[0] ?? null,
  tFoot: (table) => childrenNamed(table, 'tfoot')[0] ?? null,
});
readers('HTMLTableElement HTMLTableSectionElement', { rows: collection(rows) });
methods('HTMLTableElement HTMLTableSectionElement', {
  insertRow: (parent, index = -1 as never) => insertAt(parent, rows(parent), index | 0, 'tr'),
  deleteRow: (parent, index) => deleteAt(rows(parent), index | 0),
});
readers('HTMLTableRowElement', {
  cells: collection(cells),
  sectionRowIndex: (row) => row.parentNode ? rows(row.parentNode).indexOf(row) : -1,
  rowIndex: (row) => rows(closest(row, (element) => is(element, 'table')) ?? row).indexOf(row),
});
methods('HTMLTableRowElement', {
  insertCell: (row, index = -1 as never) => insertAt(row, cells(row), index | 0, 'td'),
  deleteCell: (row, index) => deleteAt(cells(row), index | 0),
});
readers('HTMLTableCellElement', { cellIndex: (cell) => cell.parentNode ? cells(cell.parentNode).indexOf(cell) : -1 });
