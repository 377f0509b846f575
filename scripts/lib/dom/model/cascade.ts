// Enough of the cascade to tell whether an element is shown: display, visibility and opacity.
import { typeOf } from './controls.ts';
import { prototypes, unsupported } from './interfaces.ts';
import { matcher } from './selectors.ts';
import { type Declaration, inlineStyle, lookUp, parseDeclarations, PROPERTIES } from './style.ts';
import { changes, childNodes, children, closest, descendants, is, type Item, nodes, root, TAGS } from './tree.ts';

let sheet = { seen: -1, text: '' };

function sheetText(): string {
  if (sheet.seen !== changes.count) {
    const styles = descendants(root).filter((element) => element.localName === 'style');
    if (styles.some(({ attrs }) => attrs.has('media'))) unsupported('<style media>');
    sheet = {
      seen: changes.count,
      text: styles.map((style) => style.textContent).join('\n').replace(/\/\*[^]*?\*\//g, ''),
    };
  }
  return sheet.text;
}

function specificity(selector: string): number {
  if (/:(is|where|has)\(|\\/.test(selector)) unsupported(`the specificity of ${selector}`);
  const plain = selector.replace(/\[[^\]]*\]|:nth[\w-]*\([^)]*\)/g, '.x').replace(/:not\(/g, ' ');
  const count = (pattern: RegExp) => plain.match(pattern)?.length ?? 0;
  return count(/#/g) * 1e4 + count(/[.:]/g) * 1e2 + count(/(^|[\s>+~])[a-z]/gi);
}

/** The value that the page's style sheets and the inline style give, if any. */
function declared(element: Item, name: string): string | undefined {
  let best: { rank: number; value: string } | undefined;
  const offer = (declaration: Declaration | undefined, weight: number) => {
    const rank = weight + (declaration?.important ? 1e8 : 0);
    if (declaration && (!best || rank >= best.rank)) best = { rank, value: declaration.value };
  };
  const text = sheetText();
  if (text.includes(name)) {
    if (/@|\{[^}]*\{/.test(text)) unsupported('at-rules or nesting in a style sheet');
    for (const [, selectors, body] of text.matchAll(/([^{}]+)\{([^{}]*)\}/g)) {
      if (!body.includes(name)) continue;
      for (const selector of selectors.split(',')) {
        if (/::|:(before|after)/.test(selector) || !matcher(selector, root)(element)) continue;
        offer(lookUp(parseDeclarations(body), name), specificity(selector));
      }
    }
  }
  offer(lookUp(inlineStyle(element), name), 1e7);
  return best?.value;
}

function ownDisplay(element: Item): string {
  if (is(element, 'input') && typeOf(element) === 'hidden') return 'none';
  const given = declared(element, 'display');
  if (given) return given;
  if (element.svg) return 'inline';
  if (element.attrs.has('hidden')) return 'none';
  if (is(element, 'dialog')) return element.attrs.has('open') ? 'block' : 'none';
  return is(element, 'summary') && is(element.parentNode, 'details')
    ? 'list-item'
    : TAGS.get(element.localName)?.[1] ?? 'inline';
}

const mentions = (element: Item, pattern: RegExp) =>
  pattern.test(sheetText()) || !!closest(element, (outer) => inlineStyle(outer).some(({ name }) => pattern.test(name)));

export function computed(element: Item, name: string): string {
  if (!element.isConnected) return '';
  if (name === 'display') {
    const display = ownDisplay(element);
    const inLayout = element.parentElement && /flex|grid/.test(ownDisplay(element.parentElement));
    const becomesBlock = /^(inline|table-)/.test(display) && (inLayout || mentions(element, /float|position/));
    return becomesBlock ? unsupported('the computed display of a positioned or flex item') : display;
  }
  if (name !== 'visibility' && name !== 'opacity') unsupported(`the computed style ${name}`);
  const value = declared(element, name);
  if ((value || name === 'opacity') && mentions(element, /transition|animation/)) {
    unsupported(`${name} in a transition`);
  }
  if (name === 'opacity') return `${Math.max(0, Math.min(1, Number(value ?? 1)))}`;
  return value ?? (element.parentElement ? computed(element.parentElement, name) : 'visible');
}

function isFolded(element: Item): boolean {
  const details = element.parentNode!;
  return is(details, 'details') && !details.attrs.has('open') &&
    element !== children(details).find((child) => is(child, 'summary'));
}

export const isRendered = (element: Item): boolean =>
  element.isConnected && !closest(element, (outer) => ownDisplay(outer) === 'none' || isFolded(outer));

/** Modelled for a run of plain inline text, where layout adds and removes nothing but white space. */
export function innerText(element: Item): string {
  if (!element.isConnected || closest(element, (outer) => ownDisplay(outer) === 'none')) return element.textContent;
  const text = element.textContent.replace(/[\t\n\r ]+/g, ' ');
  const inline = ownDisplay(element) === 'inline';
  const simple = isRendered(element) && !(inline && /^ | $/.test(text)) &&
    !mentions(element, /white-space|text-transform|float|position/) &&
    descendants(element, [element]).every((inner) => computed(inner, 'visibility') === 'visible') &&
    !closest(element, (outer) => /^(pre|select|textarea|svg)$/.test(outer.localName)) &&
    (childNodes(element).length < 2 || !/flex|grid|^table(-row)?$/.test(ownDisplay(element))) &&
    descendants(element).every((inner) =>
      /^(b|i|em|strong|span|a|code|small)$/.test(inner.localName) && !inner.attrs.has('style') &&
      ownDisplay(inner) === 'inline'
    );
  return simple ? text.replace(/^ | $/g, '') : unsupported('innerText that depends on layout');
}

export function getComputedStyle(face: unknown, pseudo?: unknown): object {
  const element = nodes.of(face);
  if (element.nodeType !== 1) throw new TypeError('getComputedStyle takes an element');
  if (pseudo) unsupported('the style of a pseudo-element');
  return new Proxy(Object.create(prototypes.get('CSSStyleDeclaration')!), {
    get(target, key) {
      if (key === 'getPropertyValue') return (name: unknown) => computed(element, `${name}`);
      const name = PROPERTIES.get(key as string);
      return name
        ? computed(element, name)
        : key in target
        ? unsupported(`getComputedStyle().${String(key)}`)
        : undefined;
    },
    set: () => unsupported('writing to a computed style'),
  });
}
