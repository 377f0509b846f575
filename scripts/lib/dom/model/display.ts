// Whether an element is shown. Only `display` is modelled, and only for plain style sheets.
import { isField, typeOf } from './controls.ts';
import { canonical } from './css-values.ts';
import { matcher } from './selectors.ts';
import { children, closest, descendants, is, nodes, root, TAGS, type TreeNode } from './tree.ts';
import { unsupported } from './unsupported.ts';

const RULE = /([^{}]+)\{([^{}]*)\}/g;
const PLAIN_SELECTOR = /^[\w\s.#>,[\]=-]+$/;
const IMPORTANT_RANK = 1e8;
const INLINE_RANK = 1e7;

function sheetText(): string {
  const sheets = descendants(root).filter((element) => is(element, 'style'));
  if (sheets.some(({ attrs }) => attrs.size)) unsupported('<style> with attributes');
  return sheets.map((sheet) => sheet.textContent).join('\n');
}

/** Whether any CSS that could apply to the element has one of these words, or could hide one. */
export function cssMentions(element: TreeNode, words: string): boolean {
  const pattern = new RegExp(String.raw`${words}|\ball\s*:|\\`, 'i');
  return pattern.test(sheetText()) || !!closest(element, ({ attrs }) => pattern.test(attrs.get('style') ?? ''));
}

function specificity(selector: string): number {
  const count = (pattern: RegExp) => selector.match(pattern)?.length ?? 0;
  return count(/#/g) * 1e4 + count(/[.[]/g) * 1e2 + count(/(^|[\s>])[a-z]/gi);
}

/** The `display` that style sheets and the inline style give, if any. */
function declaredDisplay(element: TreeNode): string | undefined {
  let best: { rank: number; value: string } | undefined;
  function consider(declarations: string, rank: number): void {
    for (const declaration of declarations.split(';').filter((text) => /display/i.test(text))) {
      const [, text = '', important] = /^\s*display:\s*([a-z-]+)\s*(!important\s*)?$/.exec(declaration) ?? [];
      const value = canonical('display', text);
      if (!value || /["'{[]|\/\*|\([^)]*;/.test(declarations)) unsupported(`the style ${declaration.trim()}`);
      const total = important ? rank + IMPORTANT_RANK : rank;
      if (!best || total >= best.rank) best = { rank: total, value };
    }
  }
  const sheet = sheetText();
  if (/display/i.test(sheet)) {
    if (/[@"']|\/\*/.test(sheet) || sheet.replace(RULE, '').trim()) {
      unsupported('a style sheet that is not plain rules');
    }
    for (const [, selectors, declarations] of sheet.matchAll(RULE)) {
      if (!/display/i.test(declarations)) continue;
      if (!PLAIN_SELECTOR.test(selectors)) unsupported(`the style rule ${selectors.trim()}`);
      for (const selector of selectors.split(',').map((text) => text.trim())) {
        if (matcher(selector, root)(element)) consider(declarations, specificity(selector));
      }
    }
  }
  consider(element.attrs.get('style') ?? '', INLINE_RANK);
  return best?.value;
}

function displayOf(element: TreeNode): string {
  if (element.svg) unsupported('the display of SVG');
  if (is(element, 'input') && typeOf(element) === 'hidden') return 'none';
  return declaredDisplay(element) ?? (element.attrs.has('hidden') ? 'none' : TAGS.get(element.localName)![1]);
}

const hidesChildren = (element: TreeNode): boolean =>
  /^(input|select|textarea|img|br|hr|col.*)$/.test(element.localName);

export function isShown(element: TreeNode): boolean {
  if (!element.isConnected) return false;
  if (
    cssMentions(element, 'visibility|interactivity|allow-discrete') || closest(element.parentElement, hidesChildren)
  ) {
    unsupported('visibility that depends on more than display');
  }
  return !closest(element, (outer) => displayOf(outer) === 'none');
}

/** Modelled only for plain text that layout cannot change. */
export function innerText(element: TreeNode): string {
  const isPlain = !children(element).length && /^(\S+( \S+)*)?$/.test(element.textContent) &&
    !closest(element, hidesChildren) && !cssMentions(element, 'visibility|text-transform|text-security');
  return isPlain ? element.textContent : unsupported('innerText that depends on layout');
}

function computedStyle(element: TreeNode, name: string): string {
  if (name !== 'display') unsupported(`the computed style ${name}`);
  if (!element.isConnected) return '';
  const display = displayOf(element);
  // Any other value can change with the element's position or its parent's layout.
  const isFinal = display === 'none' || (/^(block|flex|grid|list-item)$/.test(display) && !isField(element));
  return isFinal && !cssMentions(element, 'allow-discrete|box-orient') ? display : unsupported('this computed display');
}

export function getComputedStyle(wrapper: unknown, pseudo?: unknown): object {
  const element = nodes.of(wrapper);
  if (pseudo) unsupported('the style of a pseudo-element');
  const decline = () => unsupported('this use of a computed style');
  return new Proxy(Object.create(CSSStyleDeclaration.prototype), {
    get(_, key) {
      if (key === 'getPropertyValue') return (name: unknown) => computedStyle(element, `${name}`);
      return computedStyle(element, String(key));
    },
    set: decline,
    has: decline,
    ownKeys: decline,
  });
}
