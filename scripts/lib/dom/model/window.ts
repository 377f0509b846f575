// The document and the global object. Importing this file installs the whole model.
import { fail } from '../page/result.ts';
import './activation.ts';
import { currentEvent, defineHandler } from './dispatch.ts';
import { getComputedStyle } from './display.ts';
import './elements.ts';
import { prototypes, splitWords } from './interfaces.ts';
import { getters, methods } from './members.ts';
import names from './names.json' with { type: 'json' };
import './reflection.ts';
import './style.ts';
import * as tree from './tree.ts';
import { descendants, nodes, root, wrapperOf } from './tree.ts';
import { markUnsupported, unsupported } from './unsupported.ts';

getters('Document', {
  documentElement: () => tree.html,
  head: () => tree.head,
  body: () => tree.body,
  defaultView: () => globalThis,
  readyState: () => 'complete',
});
// A browser's document starts with a doctype.
for (const key of ['firstChild', 'childNodes']) markUnsupported(prototypes.get('Document')!, key, `document.${key}`);
methods('Document', {
  createElement(_, tag) {
    const name = `${tag}`.toLowerCase();
    return name === 'script' ? unsupported('adding a script') : tree.createElement(name);
  },
  createTextNode: (_, text) => tree.createText(`${text}`),
  createDocumentFragment: () => tree.createFragment(),
  importNode: (_, node, deep = false as never) => tree.clone(nodes.of(node), !!deep),
});

// An id is a global. So is the name of a form or an image, which is also a property of the document.
const namedElements = Object.create(prototypes.get('EventTarget')!);
Object.setPrototypeOf(globalThis, namedElements);
tree.hooks.attribute.push((element, attribute) => {
  const key = element.attrs.get(attribute);
  if (!key) return;
  if (attribute === 'name' && /^(form|img)$/.test(element.localName)) {
    for (const owner of [namedElements, wrapperOf(root)]) markUnsupported(owner, key, `the element named ${key}`);
  }
  if (attribute !== 'id' || key in namedElements) return;
  function get(): object {
    const found = descendants(root).filter((other) => other.attrs.get('id') === key);
    return found.length === 1 ? wrapperOf(found[0]) : unsupported(`the global ${key}, which is not one element`);
  }
  const set = () => unsupported(`assigning to the global ${key} without declaring it`);
  Object.defineProperty(namedElements, key, { get, set, configurable: true });
});

/** What is logged never reaches the page, so the guards let a script log the text of any error. */
function silentConsole(): object {
  const console = {};
  for (const key of splitWords(names.console)) {
    const ignore = () => {};
    const set = () => unsupported(`replacing console.${key}`);
    Object.defineProperty(console, key, { get: () => ignore, set, configurable: true });
  }
  return console;
}

Object.defineProperties(globalThis, {
  window: { value: globalThis },
  document: { value: wrapperOf(root) },
  navigator: { value: Object.create(prototypes.get('Navigator')!), configurable: true },
  event: { get: currentEvent, set: () => unsupported('assigning to the global event'), configurable: true },
  [Symbol.toStringTag]: { value: 'Window' },
});
Object.defineProperty(prototypes.get('Performance'), 'now', { value: null, writable: true });
Object.assign(globalThis, {
  self: globalThis,
  console: silentConsole(),
  performance: Object.create(prototypes.get('Performance')!),
  getComputedStyle,
  queueMicrotask: (run: () => void) => void Promise.resolve().then(() => run()).catch(fail),
});

/** Libraries test for features with `typeof`. That much works, and any other use is unsupported. */
function unsupportedFunction(name: string): unknown {
  const everyOperation = new Proxy({}, { get: () => () => unsupported(name) });
  return new Proxy(function () {}, everyOperation);
}

// QuickJS has these too, but they are not known to behave as in Chromium.
const UNCHECKED = /^(eval|WeakRef|FinalizationRegistry|DataView|InternalError|\w+Array|\w*ArrayBuffer)$/;
for (const key of Object.getOwnPropertyNames(globalThis)) {
  if (UNCHECKED.test(key)) Reflect.deleteProperty(globalThis, key);
}
for (const key of splitWords(names.globalFunctions)) {
  if (Object.hasOwn(globalThis, key)) continue;
  Object.defineProperty(globalThis, key, { value: unsupportedFunction(key), writable: true, configurable: true });
}
for (const key of splitWords(names.globalValues)) {
  if (Object.hasOwn(globalThis, key)) continue;
  if (/^on[a-z]+$/.test(key)) defineHandler(globalThis, key);
  else markUnsupported(globalThis, key, key);
}
markUnsupported(wrapperOf(root), 'location', 'location');
// A page cannot declare these two again. Being enumerable, they also make a copy of their owner unsupported.
for (const [owner, key] of [[globalThis, 'top'], [globalThis, 'location'], [wrapperOf(root), 'location']] as const) {
  Object.defineProperty(owner, key, { configurable: false, enumerable: true });
}
