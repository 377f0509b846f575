// Compares two views of a page, ignoring what a user could not tell apart.
import { type Line, UNSURE, type View } from './protocol.ts';

type Entry = { path: string; depth: number; text: string; style: string };
/** `sure` is false when the views differ only in CSS that the engine could not interpret. */
export type Difference = { sure: boolean; message: string };

const ENGINE_ATTRIBUTES = ['_', 'data-hyperscript-powered'];
const BOOLEAN_ATTRIBUTES = new Set(
  ('async autofocus autoplay controls default defer disabled formnovalidate hidden inert loop multiple muted ' +
    'novalidate open readonly required reversed').split(' '),
);

const quote = (text: string): string => JSON.stringify(text);
const clip = (text: string): string => text.length > 240 ? `${text.slice(0, 240)}…` : text;

function startTag(tag: string, attributes: Record<string, string>, state: Record<string, string | boolean>): string {
  const written = Object.keys(attributes).sort().flatMap((name) => {
    // Where an attribute only sets the default of live state, the live state is what counts.
    if (name === 'style' || ENGINE_ATTRIBUTES.includes(name) || Object.hasOwn(state, name)) return [];
    if (BOOLEAN_ATTRIBUTES.has(name) && attributes[name] !== 'until-found') return [name];
    if (name !== 'class') return [`${name}=${quote(attributes[name])}`];
    const classes = [...new Set(attributes.class.match(/[^\t\n\f\r ]+/g))].sort().join(' ');
    return classes ? [`class=${quote(classes)}`] : [];
  });
  const live = Object.entries(state).flatMap(([name, value]) =>
    value === false ? [] : [value === true ? `:${name}` : `:${name}=${quote(value)}`]
  );
  return `<${[tag, ...written, ...live].join(' ')}>`;
}

/** White space that holds a line break is the markup's layout, not its content. */
const withoutLayout = (text: string): string =>
  text.replace(
    /[\t\n\r ]+/g,
    (run, at) => {
      const edges = Number(at === 0) + Number(at + run.length === text.length);
      return edges === 2 ? '' : !run.includes('\n') ? run : edges ? '' : ' ';
    },
  );

function entries(lines: Line[]): Entry[] {
  const found: Entry[] = [];
  const parents: { tag: string; label: string }[] = [];
  let text = '';
  for (const [index, line] of lines.entries()) {
    const depth = parents.length = line[0];
    const path = parents.slice(depth > 1 ? Math.max(1, depth - 4) : 0).map(({ label }) => label).join(' > ');
    if (line.length === 4) {
      const [, tag, attributes, state] = line;
      found.push({ path, depth, text: startTag(tag, attributes, state), style: attributes.style ?? '' });
      parents.push({ tag, label: attributes.id ? `${tag}#${attributes.id}` : tag });
      continue;
    }
    text += line[1];
    if (lines[index + 1]?.length === 2 && lines[index + 1][0] === depth) continue;
    const content = parents.some(({ tag }) => tag === 'pre') ? text : withoutLayout(text);
    if (content && parents.at(-1)?.tag !== 'textarea') found.push({ path, depth, text: quote(content), style: '' });
    text = '';
  }
  return found;
}

function show(entry: Entry | undefined, depth: number): string {
  if (!entry || entry.depth < depth) return 'nothing more';
  const style = entry.style && ` style=${quote(entry.style.replaceAll(UNSURE, ''))}>`;
  return clip(style ? entry.text.slice(0, -1) + style : entry.text);
}

export function compareViews(expectedJson: string, actualJson: string): Difference | undefined {
  if (expectedJson === actualJson) return;
  const views: View[] = [JSON.parse(expectedJson), JSON.parse(actualJson)];
  const [expected, actual] = views.map(({ lines }) => entries(lines));
  let doubt: Difference | undefined;
  for (let index = 0; index < Math.max(expected.length, actual.length); index++) {
    const [a, b] = [expected[index], actual[index]];
    const sameNode = a?.depth === b?.depth && a?.text === b?.text;
    if (sameNode && a.style === b.style) continue;
    const { path, depth } = !b || (a && a.depth >= b.depth) ? a : b;
    const message = `${path && `in ${clip(path)}, `}expected ${show(a, depth)}, got ${show(b, depth)}`;
    if (!sameNode || !(a.style + b.style).includes(UNSURE)) return { sure: true, message };
    doubt ??= { sure: false, message };
  }
  const [wanted, got] = views.map(({ notes }) => notes.map(quote).join(', ') || 'nothing');
  return wanted === got
    ? doubt
    : { sure: true, message: `outside the page, expected ${clip(wanted)}, got ${clip(got)}` };
}
