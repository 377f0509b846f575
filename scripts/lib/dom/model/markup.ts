// HTML text to nodes and back. The parser is parse5, outside the sandbox, because linkedom's departs from the standard.
import * as tree from './tree.ts';
import type { TreeNode } from './tree.ts';
import { unsupported } from './unsupported.ts';

export type Markup = string | { comment: string } | {
  tag: string;
  svg: boolean;
  attributes: [string, string][];
  children: Markup[];
};
export const parser = { parse: (_html: string, _context: string, _svg: boolean, _inForm: boolean): string => '[]' };

const VOID = /^(br|col|hr|img|input)$/;
const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', '\u00a0': '&nbsp;' };

function build(parent: TreeNode, parts: Markup[]): TreeNode {
  for (const part of parts) {
    if (typeof part === 'string') parent.insertBefore(tree.createText(part), null);
    else if ('comment' in part) parent.insertBefore(tree.createComment(part.comment), null);
    else {
      const element = tree.createElement(part.tag, part.svg);
      for (const [name, value] of part.attributes) tree.setAttribute(element, name, value);
      build(element.templateContent ?? element, part.children);
      tree.insert(parent, element);
    }
  }
  return parent;
}

export function parse(html: string, context: TreeNode): TreeNode {
  if (tree.is(context, 'html')) unsupported('replacing the whole document');
  // Chromium keeps elements inside a select that the standard parser drops.
  const inSelects = tree.closest(context, (element) => tree.is(element, 'select'))
    ? [html]
    : html.match(/<select\b[^]*?(<\/select|$)/gi) ?? [];
  if (inSelects.some((text) => /<(?!select\b|option\b)[a-z]/i.test(text))) unsupported('markup in a select');
  const inForm = !!tree.closest(context, (element) => tree.is(element, 'form'));
  const parts = JSON.parse(
    parser.parse(html, context.nodeType === 1 ? context.localName : 'body', !!context.svg, inForm),
  );
  return build(tree.createFragment(), parts ?? unsupported('this much HTML'));
}

export const innerHtml = (node: TreeNode): string =>
  VOID.test(node.localName) ? '' : tree.childNodes(node.templateContent ?? node).map(outerHtml).join('');

export function outerHtml(node: TreeNode): string {
  if (node.nodeType === 8) return `<!--${node.data}-->`;
  if (node.nodeType === 3) {
    const raw = tree.is(node.parentNode, 'style') || tree.is(node.parentNode, 'script');
    return raw ? node.data : node.data.replace(/[&<>\u00a0]/g, (character) => ESCAPES[character]);
  }
  // Chromium writes the style attribute lazily, so its place among the others is not known.
  if (node.styleEdited) unsupported('the HTML of an element whose style a script has changed');
  const attributes = [...node.attrs].map(([name, value]) =>
    ` ${name}="${value.replace(/[&<>"\u00a0]/g, (character) => ESCAPES[character])}"`
  );
  const start = `<${node.localName}${attributes.join('')}>`;
  return VOID.test(node.localName) ? start : `${start}${innerHtml(node)}</${node.localName}>`;
}
