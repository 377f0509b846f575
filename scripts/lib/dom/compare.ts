// Compares two snapshots of a page, ignoring what a user could not tell apart.
import { clip } from '../words.ts';
import { type Snapshot, type SnapshotNode, UNINTERPRETED } from './protocol.ts';

type Entry = { path: string; depth: number; text: string; style: string };
/** A finding that is not sure names something that the engine could not settle. */
export type Finding = { sure: boolean; detail: string };

const ENGINE_ATTRIBUTES = ['_', 'data-hyperscript-powered'];
const BOOLEAN_ATTRIBUTES = new Set(
  ('async autofocus autoplay controls default defer disabled formnovalidate hidden inert loop multiple muted ' +
    'novalidate open readonly required reversed').split(' '),
);

const quote = (text: string): string => JSON.stringify(text);
const shorten = (text: string): string => clip(text, 240);

function startTag(tag: string, attributes: Record<string, string>, state: Record<string, string | boolean>): string {
  const written = Object.keys(attributes).sort().flatMap((name) => {
    // Where an attribute only sets the default of live state, the live state is what counts.
    if (name === 'style' || ENGINE_ATTRIBUTES.includes(name) || Object.hasOwn(state, name)) return [];
    if (BOOLEAN_ATTRIBUTES.has(name) && attributes[name] !== 'until-found') return [name];
    if (name !== 'class') return [`${name}=${quote(attributes[name])}`];
    const classes = [...new Set(attributes.class.match(/[^\t\n\f\r ]+/g))].sort().join(' ');
    return classes ? [`class=${quote(classes)}`] : [];
  });
  const live = Object.entries(state).filter(([, value]) => value !== false)
    .map(([name, value]) => typeof value === 'string' ? `:${name}=${quote(value)}` : `:${name}`);
  return `<${[tag, ...written, ...live].join(' ')}>`;
}

/** White space that holds a line break is the markup's layout, not its content. */
function withoutLayout(text: string): string {
  return text.replace(/[\t\n\r ]+/g, (run, at) => {
    if (run === text) return '';
    if (!run.includes('\n')) return run;
    const isAtEdge = at === 0 || at + run.length === text.length;
    return isAtEdge ? '' : ' ';
  });
}

function entries(nodes: SnapshotNode[]): Entry[] {
  const found: Entry[] = [];
  const parents: { tag: string; label: string }[] = [];
  let text = '';
  for (const [index, node] of nodes.entries()) {
    const [depth] = node;
    parents.length = depth;
    const path = parents.slice(depth > 1 ? Math.max(1, depth - 4) : 0).map(({ label }) => label).join(' > ');
    if (node.length === 4) {
      const [, tag, attributes, state] = node;
      found.push({ path, depth, text: startTag(tag, attributes, state), style: attributes.style ?? '' });
      parents.push({ tag, label: attributes.id ? `${tag}#${attributes.id}` : tag });
      continue;
    }
    text += node[1];
    if (nodes[index + 1]?.length === 2 && nodes[index + 1][0] === depth) continue;
    const content = parents.some(({ tag }) => tag === 'pre') ? text : withoutLayout(text);
    if (content && parents.at(-1)?.tag !== 'textarea') found.push({ path, depth, text: quote(content), style: '' });
    text = '';
  }
  return found;
}

function show(entry: Entry | undefined, depth: number): string {
  if (!entry || entry.depth < depth) return 'nothing more';
  const style = entry.style && ` style=${quote(entry.style.replaceAll(UNINTERPRETED, ''))}>`;
  return shorten(style ? entry.text.slice(0, -1) + style : entry.text);
}

export function compareSnapshots(expectedJson: string, actualJson: string): Finding | undefined {
  if (expectedJson === actualJson) return;
  const snapshots: Snapshot[] = [JSON.parse(expectedJson), JSON.parse(actualJson)];
  const [expected, actual] = snapshots.map(({ nodes }) => entries(nodes));
  let unsure: Finding | undefined;
  for (let index = 0; index < Math.max(expected.length, actual.length); index++) {
    const [a, b] = [expected[index], actual[index]];
    const sameNode = a?.depth === b?.depth && a?.text === b?.text;
    if (sameNode && a.style === b.style) continue;
    const { path, depth } = !b || (a && a.depth >= b.depth) ? a : b;
    const detail = `${path && `in ${shorten(path)}, `}expected ${show(a, depth)}, got ${show(b, depth)}`;
    if (!sameNode || !(a.style + b.style).includes(UNINTERPRETED)) return { sure: true, detail };
    unsure ??= { sure: false, detail };
  }
  const [wanted, got] = snapshots.map(({ notes }) => notes.map(quote).join(', ') || 'nothing');
  return wanted === got
    ? unsure
    : { sure: true, detail: `outside the page, expected ${shorten(wanted)}, got ${shorten(got)}` };
}
