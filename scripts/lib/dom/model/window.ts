// The document and the global object. Importing this file installs the whole model.
import { fail } from '../page/result.ts';
import './activation.ts';
import { getComputedStyle } from './cascade.ts';
import { liveList } from './collections.ts';
import { currentEvent, defineHandler } from './dispatch.ts';
import './elements.ts';
import { Option } from './fields.ts';
import { prototypes, trap, unsupported, words } from './interfaces.ts';
import './language.ts';
import { methods, property, readers } from './members.ts';
import names from './names.json' with { type: 'json' };
import './tables.ts';
import * as tree from './tree.ts';
import { descendants, insert, is, type Item, nodes, part, root } from './tree.ts';

const html = tree.createElement('html');
insert(root, html);
for (const tag of ['head', 'body']) insert(html, tree.createElement(tag));

const all = (test: (element: Item) => boolean) => descendants(root).filter(test);
const title = () => all((element) => is(element, 'title'))[0];

function createElement(tag: string, svg = false): Item {
  return tag === 'script' ? unsupported('adding a script') : tree.createElement(tag, svg);
}

readers('Document', {
  documentElement: () => root.firstChild,
  head: () => part('head'),
  body: () => part('body'),
  defaultView: () => globalThis,
  readyState: () => 'complete',
  forms: () => liveList('HTMLCollection', () => all((element) => is(element, 'form'))),
});
// A browser's document starts with a doctype.
for (const key of ['firstChild', 'childNodes']) trap(prototypes.get('Document')!, key, `document.${key}`);
property('Document', 'title', () => words(title()?.textContent ?? '').join(' '), (_, text) => {
  if (!title()) insert(part('head')!, tree.createElement('title'));
  tree.setText(title(), `${text}`);
});
methods('Document', {
  createElement: (_, tag) => createElement(`${tag}`.toLowerCase()),
  createElementNS: (_, space, tag) =>
    space === 'http://www.w3.org/2000/svg' ? createElement(`${tag}`, true) : unsupported(`the namespace ${space}`),
  createTextNode: (_, text) => tree.createText(`${text}`),
  createComment: (_, text) => tree.createComment(`${text}`),
  createDocumentFragment: () => tree.createFragment(),
  importNode: (_, node, deep = false as never) => tree.clone(nodes.of(node), !!deep),
  getElementsByName: (_, name) => liveList('NodeList', () => all(({ attrs }) => attrs.get('name') === `${name}`)),
});

const assignable = (key: string) =>
  function (this: object, value: unknown) {
    Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
  };

// An id is a global, and so is the name of a form or an image, which the document answers to as well.
const namedElements = Object.create(prototypes.get('EventTarget')!);
Object.setPrototypeOf(globalThis, namedElements);
tree.hooks.attribute.push((element, attribute) => {
  const byName = (other: Item) => /^(form|img)$/.test(other.localName);
  const key = attribute === 'id' || (attribute === 'name' && byName(element)) ? element.attrs.get(attribute) : '';
  if (!key) return;
  const get = () => {
    const found = () =>
      all((other) => other.attrs.get('id') === key || (byName(other) && other.attrs.get('name') === key));
    if (!found().length) unsupported(`the global ${key}, whose element is not in the page`);
    return found().length > 1 ? liveList('HTMLCollection', found) : tree.faceOf(found()[0]);
  };
  for (const owner of attribute === 'id' ? [namedElements] : [namedElements, tree.faceOf(root)]) {
    if (!(key in owner)) Object.defineProperty(owner, key, { get, set: assignable(key), configurable: true });
  }
});

const GLOBALS = words(names.globals);
for (const key of Object.getOwnPropertyNames(globalThis)) {
  if (!GLOBALS.includes(key)) Reflect.deleteProperty(globalThis, key);
}
for (const key of ['window', 'document']) {
  Object.defineProperty(globalThis, key, { value: key === 'window' ? globalThis : tree.faceOf(root) });
}
for (const key of ['name', 'status']) {
  let text = '';
  Object.defineProperty(globalThis, key, { get: () => text, set: (value) => text = `${value}`, configurable: true });
}
Object.defineProperty(globalThis, 'event', { get: currentEvent, set: assignable('event'), configurable: true });
Object.defineProperty(prototypes.get('Performance'), 'now', { value: null, writable: true });
Object.assign(globalThis, {
  self: globalThis,
  console: Object.fromEntries(words(names.console).map((key) => [key, () => {}])),
  performance: Object.create(prototypes.get('Performance')!),
  navigator: Object.create(prototypes.get('Navigator')!),
  // Hyperscript checks for this on every event.
  getSelection: () => unsupported('getSelection'),
  getComputedStyle,
  Option,
  queueMicrotask: (run: () => void) => void Promise.resolve().then(() => run()).catch(fail),
  scrollTo() {},
});

for (const key of GLOBALS) {
  if (Object.hasOwn(globalThis, key)) continue;
  if (/^on[a-z]+$/.test(key)) defineHandler(globalThis, key);
  else {
    // A page may replace most globals with its own; these ones act when assigned, or cannot be declared again.
    const fixed = /^(location|top)$/.test(key);
    const get = () => unsupported(key);
    const set = fixed || /^(closed|history|crypto|caches|opener)$/.test(key) ? get : assignable(key);
    Object.defineProperty(globalThis, key, { get, set, configurable: !fixed });
  }
}
Object.defineProperty(tree.faceOf(root), 'location', Object.getOwnPropertyDescriptor(globalThis, 'location')!);
