// Parses HTML for the sandbox, by the standard's rules.
import { defaultTreeAdapter as adapter, type DefaultTreeAdapterMap, html as spec, parseFragment } from 'parse5';
import type { Markup } from '../model/markup.ts';

type Parent = DefaultTreeAdapterMap['parentNode'];

/** Deep nesting makes parsing quadratic, and Chromium flattens it anyway. */
const MAX_TAGS = 20_000;
const MAX_DEPTH = 200;

function convert(parent: Parent, depth: number): Markup[] {
  if (depth > MAX_DEPTH) throw new RangeError();
  return parent.childNodes.flatMap((node): Markup[] => {
    if (adapter.isTextNode(node)) return [node.value];
    if (adapter.isCommentNode(node)) return [{ comment: node.data }];
    if (!adapter.isElementNode(node)) return [];
    return [{
      tag: node.tagName,
      svg: node.namespaceURI !== spec.NS.HTML,
      attributes: node.attrs.map(({ prefix, name, value }) => [prefix ? `${prefix}:${name}` : name, value]),
      children: convert('content' in node ? node.content : node, depth + 1),
    }];
  });
}

/** Null if the markup is too large or too deep. */
export function parseHtml(text: string, contextTag: string, svg: boolean, inForm: boolean): Markup[] | null {
  if (text.split('<', MAX_TAGS).length === MAX_TAGS) return null;
  const context = adapter.createElement(contextTag, svg ? spec.NS.SVG : spec.NS.HTML, []);
  if (inForm) adapter.appendChild(adapter.createElement('form', spec.NS.HTML, []), context);
  try {
    return convert(parseFragment(context, text, {}), 0);
  } catch {
    return null;
  }
}
