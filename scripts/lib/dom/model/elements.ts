// Element, HTMLElement and the attributes that properties reflect.
import { innerText } from './cascade.ts';
import { attributeMap, classList, dataset } from './collections.ts';
import { domError, membersOf, prototypes, textOrEmpty, unsupported, words } from './interfaces.ts';
import { inner, outer, parse } from './markup.ts';
import { methods, property, readers } from './members.ts';
import { replace, tagName } from './nodes.ts';
import { matcher } from './selectors.ts';
import * as tree from './tree.ts';
import { attribute, insert, type Item, kept, nodes, setAttribute } from './tree.ts';

const nameOf = (element: Item, name: unknown) => element.svg ? `${name}` : `${name}`.toLowerCase();

function checkedName(element: Item, name: unknown): string {
  if (/^$|[\s/>=\0]/.test(`${name}`)) {
    throw domError('InvalidCharacterError', `'${name}' is not a valid attribute name`);
  }
  return /^[a-z_][\w:.-]*$/i.test(`${name}`) ? nameOf(element, name) : unsupported(`the attribute name ${name}`);
}

function insertAdjacent(element: Item, where: unknown, make: (parent: Item) => Item): Item | null {
  const places: Record<string, [Item | null, Item | null]> = {
    beforebegin: [element.parentNode, element],
    afterbegin: [element, element.firstChild],
    beforeend: [element, null],
    afterend: [element.parentNode, element.nextSibling],
  };
  const place = `${where}`.toLowerCase();
  if (!Object.hasOwn(places, place)) throw domError('SyntaxError', `'${where}' is not a position`);
  const [parent, before] = places[place];
  if (!parent) unsupported('inserting beside an element that has no parent');
  const node = make(parent);
  insert(parent, node, before);
  return node;
}

readers('Element', {
  tagName,
  localName: (element) => element.localName,
  namespaceURI: (element) => element.svg ? 'http://www.w3.org/2000/svg' : 'http://www.w3.org/1999/xhtml',
  shadowRoot: () => null,
  attributes: (element) => kept(element, 'attributes', () => attributeMap(element)),
});
readers('HTMLElement SVGElement', { dataset: (element) => kept(element, 'dataset', () => dataset(element)) });
readers('HTMLTemplateElement', { content: (template) => template.inert });
property(
  'Element',
  'classList',
  (element) => kept(element, 'classList', () => classList(element)),
  (element, text) => setAttribute(element, 'class', `${text}`),
);
property('Element', 'innerHTML', inner, (element, html) => {
  tree.replaceAll(element.inert ?? element, parse(textOrEmpty(html), element));
});
property('Element', 'outerHTML', outer, (element, html) => {
  replace(element, parse(textOrEmpty(html), element.parentElement ?? unsupported('outerHTML without a parent')));
});
property('HTMLElement', 'innerText', innerText, (element, text) => {
  tree.replaceAll(element);
  for (const [index, line] of textOrEmpty(text).split(/\r\n?|\n/).entries()) {
    if (index) insert(element, tree.createElement('br'));
    if (line) insert(element, tree.createText(line));
  }
});

methods('Element', {
  getAttribute: (element, name) => attribute(element, nameOf(element, name)) ?? null,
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
    if (nodes.of(other).nodeType !== 1) throw new TypeError('insertAdjacentElement takes an element');
    return insertAdjacent(element, where, () => nodes.of(other));
  },
  insertAdjacentText: (element, where, text) => void insertAdjacent(element, where, () => tree.createText(`${text}`)),
  insertAdjacentHTML: (element, where, html) => void insertAdjacent(element, where, (at) => parse(`${html}`, at)),
  // Scrolling changes nothing that is compared, and every way of observing it is a trap.
  scrollIntoView() {},
});

const RENAMED: Record<string, string> = {
  className: 'class',
  htmlFor: 'for',
  defaultValue: 'value',
  defaultChecked: 'checked',
  defaultSelected: 'selected',
};

/** Models these properties on every HTML interface that has them. */
function reflect(
  keys: string,
  read: (text: string | undefined) => unknown,
  write: (value: unknown) => string | undefined,
): void {
  for (const owner of prototypes.keys()) {
    if (!/^(HTML.*)?Element$/.test(owner)) continue;
    for (const key of membersOf(owner).filter((key) => words(keys).includes(key))) {
      if (NOT_REFLECTED.includes(`${owner}.${key}`)) continue;
      const name = RENAMED[key] ?? key.replace(/^aria/, 'aria-').toLowerCase();
      property(
        owner,
        key,
        (element) => read(element.attrs.get(name)),
        (element, value) => setAttribute(element, name, write(value)),
      );
    }
  }
}

const NOT_REFLECTED = words(
  'HTMLTextAreaElement.defaultValue HTMLOutputElement.htmlFor HTMLOutputElement.defaultValue HTMLStyleElement.disabled HTMLProgressElement.max HTMLMeterElement.min HTMLMeterElement.max',
);
const ARIA = membersOf('Element').filter((key) => /^aria(?!.*(Elements?|Notify)$)/.test(key)).join(' ');
const FLAGS = 'disabled required readOnly multiple open inert noValidate formNoValidate autofocus reversed';
const text = (value: unknown) => `${value}`;
const whole = (least: number) => (value: unknown) =>
  Number.isInteger(Number(value)) && Number(value) >= least
    ? `${Number(value)}`
    : unsupported(`the number ${value} here`);

reflect(
  'id className title lang name placeholder alt htmlFor target rel min max step pattern defaultValue',
  (value) => value ?? '',
  text,
);
reflect(`${FLAGS} defaultChecked defaultSelected`, (value) => value !== undefined, (value) => value ? '' : undefined);
reflect(
  `role ${ARIA}`,
  (value) => value ?? null,
  (value) => value === null || value === undefined ? undefined : `${value}`,
);
reflect('maxLength minLength', (value) => value === undefined ? -1 : Number(whole(0)(value || NaN)), whole(0));
reflect('colSpan rowSpan', (value) => Number(whole(1)(value ?? 1)), whole(1));
reflect(
  'src href action',
  (value) =>
    value === undefined || /^https?:\/\/[a-z.]+\/[\w/-]*(\.\w+)?$/.test(value)
      ? value ?? unsupported('a missing URL')
      : unsupported('resolving a URL'),
  text,
);
reflect(
  'hidden',
  (value) => value === 'until-found' ? value : value !== undefined,
  (value) => value === 'until-found' ? value : value ? '' : undefined,
);
property('HTMLScriptElement', 'type', (script) => script.attrs.get('type') ?? '', () => unsupported('scripts'));
property(
  'SVGElement',
  'className',
  () => unsupported('SVGElement.className'),
  () => unsupported('SVGElement.className'),
);

tree.hooks.attribute.push((element, name) => {
  const behaves = /^(popover|popovertarget|commandfor|is|http-equiv)$/.test(name) ||
    (name === 'name' && tree.is(element, 'details'));
  if (behaves) unsupported(`the ${name} attribute of <${element.localName}>`);
});
