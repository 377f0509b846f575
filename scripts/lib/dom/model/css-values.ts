// The few CSS values whose meaning is certain without a browser.
import { words } from './interfaces.ts';

const KEYWORDS = new Map(
  Object.entries({
    display: 'none block inline inline-block flex inline-flex grid inline-grid table table-row table-cell list-item',
    visibility: 'visible hidden collapse',
    position: 'static relative absolute fixed sticky',
    overflow: 'visible hidden scroll auto',
    cursor: 'auto default pointer wait not-allowed text move grab',
    'pointer-events': 'auto none',
    'text-align': 'left right center justify start end',
    'text-decoration': 'none underline line-through',
    'font-style': 'normal italic',
    'font-weight': 'normal bold bolder lighter 100 200 300 400 500 600 700 800 900',
  }).map(([name, values]) => [name, words(values)]),
);
const COLOURS = words(
  'transparent black white gray grey silver red green blue yellow orange purple pink brown gold lime navy teal cyan ' +
    'magenta crimson tomato coral salmon maroon olive lightblue lightgreen lightgray lightyellow darkred darkgreen darkblue',
);
const SIZE = /^((min-|max-)?(width|height)|font-size|padding-(top|right|bottom|left))$/;
const OFFSET = /^(margin-)?(top|right|bottom|left)$/;
const COLOURED = /^(color|background|background-color)$/;
export const SHORTHANDS = ['background', 'overflow', 'text-decoration'];

/** Browsers keep six digits. */
const number = (text: string) => `${Number(Number(text).toPrecision(6))}`;

function colour(value: string): string | undefined {
  if (COLOURS.includes(value)) return value;
  const hex = /^#[\da-f]{3}$/.test(value) ? value.replace(/\w/g, '$&$&') : value;
  const parts = /^#[\da-f]{6}$/.test(hex)
    ? hex.match(/\w\w/g)!.map((pair) => Number.parseInt(pair, 16))
    : /^rgb\( *(\d+) *, *(\d+) *, *(\d+) *\)$/.exec(value)?.slice(1).map((part) => Math.min(Number(part), 255));
  return parts && `rgb(${parts.join(', ')})`;
}

export const isKnown = (name: string): boolean =>
  KEYWORDS.has(name) || [SIZE, OFFSET, COLOURED, /^(opacity|z-index|--.+)$/].some((pattern) => pattern.test(name));

/** The value as a browser would write it back, null if it would reject it, and undefined if that is not known. */
export function canonical(name: string, text: string): string | null | undefined {
  if (name.startsWith('--')) return /^[\w#%.,+-]+( [\w#%.,+-]+)*$/.test(text) ? text : undefined;
  const value = text.toLowerCase();
  if (!isKnown(name)) return;
  if (/^(undefined|null|nan(px|%)?|true|false)$/.test(value)) return null;
  if (KEYWORDS.has(name)) return KEYWORDS.get(name)!.includes(value) ? value : undefined;
  if (COLOURED.test(name)) return colour(value);
  const [, amount, unit] = /^(-?(?:\d{1,5}|\d{0,5}\.(?!0000)\d+))(px|%|r?em|v[wh]|)$/.exec(value) ?? [];
  if (name === 'opacity') return amount && !unit ? number(amount) : undefined;
  if (name === 'z-index') return /^-?\d{1,5}$/.test(value) ? number(value) : undefined;
  if (!amount) return value === 'auto' && (OFFSET.test(name) || /^(width|height)$/.test(name)) ? value : undefined;
  if ((!unit && Number(amount)) || (SIZE.test(name) && Number(amount) < 0)) return null;
  return number(amount) + (unit || 'px');
}
