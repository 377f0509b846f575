// The few CSS values whose meaning is certain without a browser.
import { splitWords } from './interfaces.ts';

const KEYWORDS = new Map(
  Object.entries({
    display: 'none block inline inline-block flex inline-flex grid inline-grid table table-row table-cell list-item',
    visibility: 'visible hidden collapse',
    position: 'static relative absolute fixed sticky',
    cursor: 'auto default pointer wait not-allowed text move grab',
    'pointer-events': 'auto none',
    'text-align': 'left right center justify start end',
    'font-style': 'normal italic',
    'font-weight': 'normal bold bolder lighter 100 200 300 400 500 600 700 800 900',
  }).map(([name, values]) => [name, splitWords(values)]),
);
const COLOURS = splitWords(
  'transparent black white gray grey silver red green blue yellow orange purple pink brown gold lime navy teal cyan ' +
    'magenta crimson tomato coral salmon maroon olive lightblue lightgreen lightgray lightyellow darkred darkgreen darkblue',
);
const SIZE = /^((min-|max-)?(width|height)|font-size|top|left)$/;
/** Browsers keep six digits, and write smaller numbers with an exponent. */
const AMOUNT = /^(\d{1,4}(?:\.\d{1,2})?|0?\.\d{1,4})(px|%|r?em|)$/;

function colour(value: string): string | undefined {
  if (COLOURS.includes(value)) return value;
  const hex = /^#[\da-f]{3}$/.test(value) ? value.replace(/\w/g, '$&$&') : value;
  const parts = /^#[\da-f]{6}$/.test(hex)
    ? hex.match(/\w\w/g)!.map((pair) => Number.parseInt(pair, 16))
    : /^rgb\( *(\d+) *, *(\d+) *, *(\d+) *\)$/.exec(value)?.slice(1).map((part) => Math.min(Number(part), 255));
  return parts && `rgb(${parts.join(', ')})`;
}

/** None of these is a shorthand, and no set of them is written back as one. */
export const isKnownProperty = (name: string): boolean =>
  KEYWORDS.has(name) || SIZE.test(name) || /^((background-)?color|opacity|--[\w-]+)$/.test(name);

/** The value as a browser would write it back, if that is known. */
export function canonical(name: string, text: string): string | undefined {
  if (!isKnownProperty(name)) return;
  if (name.startsWith('--')) return /^(#[\da-f]+|-?[\d.]+(px|%)?)$/i.test(text) ? text : undefined;
  const value = text.toLowerCase();
  if (KEYWORDS.has(name)) return KEYWORDS.get(name)!.includes(value) ? value : undefined;
  if (name.endsWith('color')) return colour(value);
  const [, amount, unit] = AMOUNT.exec(value) ?? [];
  if (!amount) return;
  if (name === 'opacity') return unit ? undefined : `${Number(amount)}`;
  if (unit) return `${Number(amount)}${unit}`;
  return Number(amount) === 0 ? '0px' : undefined;
}
