// Lists of nodes, class lists, datasets and attribute maps.
import { domError, Family, prototypes, trap, unsupported, words } from './interfaces.ts';
import { attribute, changes, expose, type Item, setAttribute } from './tree.ts';

type List = { items(): unknown[]; byName?(name: string): unknown; owner?: Item };
export const lists = new Family<List>(expose);
const tokenLists = new Family<Item>();
const attributes = new Family<{ owner: Item; name: string }>();

export const isIndex = (key: string | symbol): key is string => typeof key === 'string' && /^(0|[1-9]\d*)$/.test(key);
export const named = (items: Item[], name: string): Item[] =>
  items.filter(({ attrs }) => name && (attrs.get('id') === name || attrs.get('name') === name));

function indexed(items: () => unknown[], byName?: (name: string) => unknown): ProxyHandler<object> {
  const own = (key: string | symbol) => isIndex(key) ? expose(items()[Number(key)]) : undefined;
  const find = (target: object, key: string | symbol) =>
    own(key) ?? (typeof key === 'string' && !(key in target) ? expose(byName?.(key)) : undefined);
  return {
    get: (target, key, face) => find(target, key) ?? Reflect.get(target, key, face),
    set: (target, key, value, face) =>
      isIndex(key) ? unsupported('assigning to an index of a DOM list') : Reflect.set(target, key, value, face),
    has: (target, key) => key in target || find(target, key) !== undefined,
    ownKeys: (target) => [...Object.keys(items()), ...Reflect.ownKeys(target)],
    getOwnPropertyDescriptor: (target, key) =>
      own(key) === undefined
        ? Reflect.getOwnPropertyDescriptor(target, key)
        : { value: own(key), enumerable: true, configurable: true },
  };
}

/** One element of that name, or a list when several share it. */
export function group(items: () => Item[], name: string): unknown {
  const found = named(items(), name);
  return found.length > 1 ? liveList('RadioNodeList', () => named(items(), name)) : found[0];
}

export function liveList(kind: string, compute: () => Item[], owner?: Item): object {
  let seen = -1;
  let found: Item[];
  const items = () => seen === changes.count ? found : (seen = changes.count, found = compute());
  const byName = (name: string) => kind.includes('Controls') ? group(items, name) : named(items(), name)[0];
  return lists.make(kind, { items, byName, owner }, indexed(items, kind.endsWith('Collection') ? byName : undefined));
}

export const staticList = (items: Item[]): object =>
  Object.assign(lists.make('NodeList', { items: () => items }), items.map(expose));

lists.implement('NodeList HTMLCollection NamedNodeMap', {
  get length() {
    return this.items().length;
  },
  item(index: number) {
    return this.items()[index >>> 0] ?? null;
  },
});
lists.implement('HTMLCollection HTMLFormControlsCollection', {
  namedItem(name: string) {
    return this.byName!(`${name}`) ?? null;
  },
});
const { forEach, keys, values, entries } = Array.prototype;
for (const name of ['NodeList', 'DOMTokenList', 'HTMLCollection', 'NamedNodeMap']) {
  const methods = { [Symbol.iterator]: values, ...name.endsWith('List') && { forEach, keys, values, entries } };
  Object.defineProperties(prototypes.get(name), Object.getOwnPropertyDescriptors(methods));
}

export const classesOf = (element: Item): string[] => [...new Set(words(element.attrs.get('class') ?? ''))];
export const classList = (element: Item): object =>
  tokenLists.make('DOMTokenList', element, indexed(() => classesOf(element)));

function token(value: unknown): string {
  const text = `${value}`;
  if (!text) throw domError('SyntaxError', 'a class name must not be empty');
  if (/[\t\n\f\r ]/.test(text)) throw domError('InvalidCharacterError', `the class name "${text}" holds white space`);
  return text;
}

function setClasses(element: Item, classes: string[]): void {
  if (classes.length || element.attrs.has('class')) setAttribute(element, 'class', [...new Set(classes)].join(' '));
}

tokenLists.implement('DOMTokenList', {
  get length() {
    return classesOf(this).length;
  },
  get value() {
    return this.attrs.get('class') ?? '';
  },
  set value(text) {
    setAttribute(this, 'class', `${text}`);
  },
  toString() {
    return this.attrs.get('class') ?? '';
  },
  item(index: number) {
    return classesOf(this)[index >>> 0] ?? null;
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
  toggle(value: unknown, force?: unknown) {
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

export function dataset(element: Item): object {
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
    deleteProperty: (_, key) => (setAttribute(element, nameOf(key), undefined), true),
    has: (target, key) => read(key) !== undefined || key in target,
    ownKeys: () =>
      [...element.attrs.keys()].filter((name) => name.startsWith('data-'))
        .map((name) => name.slice(5).replace(/-([a-z])/g, (_, letter) => letter.toUpperCase())),
    getOwnPropertyDescriptor: (_, key) =>
      read(key) === undefined ? undefined : { value: read(key), enumerable: true, configurable: true, writable: true },
  });
}

export function attributeMap(owner: Item): object {
  const node = (name: string) => owner.attrs.has(name) ? attributes.make('Attr', { owner, name }) : undefined;
  const items = () => [...owner.attrs.keys()].map(node);
  return lists.make('NamedNodeMap', { items }, indexed(items, node));
}

// An attribute is a node in name only: the members that it inherits from Node are not modelled for it.
for (const key of Object.getOwnPropertyNames(prototypes.get('Node'))) {
  if (key !== 'constructor') trap(prototypes.get('Attr')!, key, `Attr.${key}`);
}
attributes.implement('Attr', {
  get name() {
    return this.name;
  },
  get value() {
    return attribute(this.owner, this.name) ?? unsupported('the value of a removed attribute');
  },
  set value(text) {
    setAttribute(this.owner, this.name, `${text}`);
  },
});
