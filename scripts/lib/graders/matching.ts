// Comparing an answer's text with a key.
import type { Key } from '../records/plan.ts';
import { layersOf } from '../replies/text-answer.ts';

/** Flags, identifiers, paths and the units in which m is not M. Their letter case is part of their meaning. */
const CODE =
  /(^|\s)--?[A-Za-z]|(?<!\bMa?c?)[a-z]\d*[A-Z]|\w_\w|\w\(|::|\$[A-Za-z{]|[A-Za-z]{2}\.[A-Za-z]{2}|(^|\s)[.~]*\/\w|\w\/\w+\/|\\[A-Za-z]|^`.*`$|(^|[\d ])([kKmMgGT]i?[bB](ps|\/s)?|[mM](W|V|Hz|Pa|Ω))$/;
const IDENTIFIER = /\b[a-z]{2,}[A-Z][a-z]/;

/**
 * Removes what cannot change an answer's meaning. Of Unicode's compatibility forms only widths and ligatures are
 * folded, since the rest would turn x² into x2.
 */
function normalise(text: string, isCode = false): string {
  const plain = text.replace(/[\uff01-\uffef\ufb00-\ufb06]+/g, (wide) => wide.normalize('NFKC'))
    .normalize().replace(/\s{2,}|[^\S ]/g, ' ').trim();
  return isCode ? plain : plain.toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/[‐‑–−]/g, '-');
}

export const acceptedBy = ({ answer, aliases = [] }: Key): string[] =>
  answer === undefined ? aliases : [answer, ...aliases];

/** Whether a text is one of the options, apart from its styling. Markdown that an option has must be there too. */
export function matchesAny(text: string, options: string[]): boolean {
  if (options.includes(text)) return true;
  const layers = layersOf(text);
  return options.some((option) => {
    const isCode = CODE.test(option) || IDENTIFIER.test(layers.at(-1)!),
      key = normalise(layersOf(option, true).at(-1)!, isCode);
    return layers.some((layer) => normalise(layer, isCode) === key);
  });
}

/** Whether a key stands whole inside a text: "the key" holds it, but "108" and "-8" do not hold 8. */
export function containsAny(text: string, options: string[]): boolean {
  const plain = normalise(text);
  return options.map((option) => normalise(layersOf(option, true).at(-1)!)).some((key) => {
    for (let at = -1; key && (at = plain.indexOf(key, at + 1)) >= 0;) {
      const before = plain.slice(Math.max(0, at - 2), at), after = plain.slice(at + key.length, at + key.length + 2);
      const joinsWord = /[\p{L}\p{N}]$/u.test(before) || /^[\p{L}\p{N}]/u.test(after);
      const joinsNumber = (/^\d/.test(key) && /(-|\d[.,])$/.test(before)) || (/\d$/.test(key) && /^[.,]\d/.test(after));
      if (!joinsWord && !joinsNumber) return true;
    }
    return false;
  });
}
