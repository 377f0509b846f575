// Comparing an answer's text with a key.
import type { Key } from '../records/plan.ts';

const WRAPPERS = ['""', "''", '``', '“”', '„“', '‘’', '«»', '「」'];

function unwrapped(text: string): string {
  // A stop after a space or another stop is part of the answer, as in `git add .` or `..`.
  if (/[^\s.。][.。]$/.test(text.slice(-2))) return text.slice(0, -1);
  const inner = text.slice(1, -1);
  const wrapped = inner &&
    WRAPPERS.some(([open, close]) => text[0] === open && text.at(-1) === close && !inner.includes(close));
  return wrapped ? inner.trim() : text;
}

/**
 * Removes what cannot change an answer's meaning. Of Unicode's compatibility forms only widths and ligatures are
 * folded, since the rest would turn x² into x2.
 */
function normalise(text: string): string {
  if (/^[a-z\d]*$/.test(text)) return text;
  let plain = (/^```(?:[\w+-]*\r?\n)?([^`]+)```$/.exec(text.trim())?.[1] ?? text)
    .replace(/[\uff01-\uffef\ufb00-\ufb06]+/g, (wide) => wide.normalize('NFKC'))
    .toLowerCase().normalize().replace(/\s{2,}|[^\S ]/g, ' ').trim();
  for (let inner, layers = 0; layers < 4 && (inner = unwrapped(plain)) !== plain; layers++) plain = inner;
  return plain;
}

export const acceptedBy = ({ answer, aliases = [] }: Key): string[] =>
  answer === undefined ? aliases : [answer, ...aliases];

export function matchesAny(text: string, options: string[]): boolean {
  const plain = normalise(text);
  return options.some((option) => normalise(option) === plain);
}

/** Whether a key stands whole inside a text: "the key" holds it, but "108" and "-8" do not hold 8. */
export function containsAny(text: string, options: string[]): boolean {
  const plain = normalise(text);
  return options.map(normalise).some((key) => {
    for (let at = -1; key && (at = plain.indexOf(key, at + 1)) >= 0;) {
      const before = plain.slice(Math.max(0, at - 2), at), after = plain.slice(at + key.length, at + key.length + 2);
      const joinsWord = /[\p{L}\p{N}]$/u.test(before) || /^[\p{L}\p{N}]/u.test(after);
      const joinsNumber = (/^\d/.test(key) && /(-|\d[.,])$/.test(before)) || (/\d$/.test(key) && /^[.,]\d/.test(after));
      if (!joinsWord && !joinsNumber) return true;
    }
    return false;
  });
}
