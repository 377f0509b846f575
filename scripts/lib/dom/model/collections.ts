// Lists of nodes, class lists and datasets.
import { prototypes, splitWords, WrapperMap } from './interfaces.ts';
import { changes, setAttribute, toWrapper, type TreeNode } from './tree.ts';
import { unsupported } from './unsupported.ts';

const lists = new WrapperMap<() => TreeNode[]>(toWrapper);
const tokenLists = new WrapperMap<TreeNode>();

export const isIndex = (key: string | symbol): key is string => typeof key === 'string' && /^(0|[1-9]\d*)$/.test(key);

export function findNamed(elements: TreeNode[], name: string): TreeNode | undefined {
  const found = elements.filter(({ attrs }) => name && (attrs.get('id') === name || attrs.get('name') === name));
  return found.length > 1 ? unsupported(`several elements named ${name}`) : found[0];
}

function indexed(items: () => unknown[], byName?: (name: string) => unknown): ProxyHandler<object> {
  const own = (key: string | symbol) => isIndex(key) ? toWrapper(items()[Number(key)]) : undefined;
  const find = (target: object, key: string | symbol) =>
    own(key) ?? (typeof key === 'string' && !(key in target) ? toWrapper(byName?.(key)) : undefined);
  return {
    get: (target, key, wrapper) => find(target, key) ?? Reflect.get(target, key, wrapper),
    set: (target, key, value, wrapper) =>
      isIndex(key) ? unsupported('assigning to an index of a DOM list') : Reflect.set(target, key, value, wrapper),
    has: (target, key) => key in target || find(target, key) !== undefined,
    ownKeys: (target) => [...Object.keys(items()), ...Reflect.ownKeys(target)],
    getOwnPropertyDescriptor: (target, key) =>
      own(key) === undefined
        ? Reflect.getOwnPropertyDescriptor(target, key)
        : { value: own(key), enumerable: true, configurable: true },
  };
}

export function liveList(kind: string, compute: () => TreeNode[]): object {
  let computedAt = -1;
  let found: TreeNode[];
  function items(): TreeNode[] {
    if (computedAt !== changes.count) found = compute();
    computedAt = changes.count;
    return found;
  }
  const byName = kind === 'NodeList' ? undefined : (name: string) => findNamed(items(), name);
  return lists.make(kind, items, indexed(items, byName));
}

export const staticList = (items: TreeNode[]): object => lists.make('NodeList', () => items, indexed(() => items));

lists.implement('NodeList HTMLCollection HTMLOptionsCollection', {
  get length() {
    return this().length;
  },
  item(index: number) {
    return this()[index >>> 0] ?? null;
  },
});
const { forEach, keys, values, entries } = Array.prototype;
for (const name of ['NodeList', 'DOMTokenList', 'HTMLCollection', 'HTMLOptionsCollection']) {
  const methods = { [Symbol.iterator]: values, ...name.endsWith('List') && { forEach, keys, values, entries } };
  Object.defineProperties(prototypes.get(name), Object.getOwnPropertyDescriptors(methods));
}

export const classesOf = (element: TreeNode): string[] => [...new Set(splitWords(element.attrs.get('class') ?? ''))];
export const classList = (element: TreeNode): object =>
  tokenLists.make('DOMTokenList', element, indexed(() => classesOf(element)));

function token(value: unknown): string {
  const text = `${value}`;
  return /^[^\t\n\f\r ]+$/.test(text) ? text : unsupported(`the class name "${text}"`);
}

function setClasses(element: TreeNode, classes: string[]): void {
  if (classes.length || element.attrs.has('class')) setAttribute(element, 'class', [...new Set(classes)].join(' '));
}

tokenLists.implement('DOMTokenList', {
  get length() {
    return classesOf(this).length;
  },
  toString() {
    return this.attrs.get('class') ?? '';
  },
  contains(name: unknown) {
    return classesOf(this).includes(`${name}`);
  },
  add(...added: unknown[]) {
    setClasses(this, [...classesOf(this), ...added.map(token)]);
  },
  remove(...removed: unknown[]) {
    const gone = removed.map(token);
    setClasses(this, classesOf(this).filter((name) => !gone.includes(name)));
  },
  toggle(value: unknown, force: unknown = undefined) {
    const [name, classes] = [token(value), classesOf(this)];
    const had = classes.includes(name);
    const wanted = force === undefined ? !had : !!force;
    if (wanted !== had) setClasses(this, wanted ? [...classes, name] : classes.filter((other) => other !== name));
    return wanted;
  },
  replace(from: unknown, to: unknown) {
    const [old, name, classes] = [token(from), token(to), classesOf(this)];
    if (classes.includes(old)) setClasses(this, classes.map((other) => other === old ? name : other));
    return classes.includes(old);
  },
});

export const hyphenate = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

export function dataset(element: TreeNode): object {
  const nameOf = (key: string | symbol) =>
    typeof key === 'string' && !/-[a-z]/.test(key) ? `data-${hyphenate(key)}` : '';
  const read = (key: string | symbol) => element.attrs.get(nameOf(key));
  return new Proxy(Object.create(prototypes.get('DOMStringMap')!), {
    get: (target, key) => read(key) ?? target[key],
    set(_, key, value) {
      if (!/^[\w-]+$/.test(nameOf(key))) unsupported(`the dataset key ${String(key)}`);
      setAttribute(element, nameOf(key), `${value}`);
      return true;
    },
    deleteProperty(_, key) {
      setAttribute(element, nameOf(key), undefined);
      return true;
    },
    has: (target, key) => read(key) !== undefined || key in target,
    ownKeys: () =>
      [...element.attrs.keys()].filter((name) => name.startsWith('data-'))
        .map((name) => name.slice(5).replace(/-([a-z])/g, (_, letter) => letter.toUpperCase())),
    getOwnPropertyDescriptor: (_, key) =>
      read(key) === undefined ? undefined : { value: read(key), enumerable: true, configurable: true, writable: true },
  });
}
