// HTML and XML in which every value is text unless it was itself made here.
import { inert } from '../words.ts';

export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Part = Markup | string | number | false | null | undefined | Part[];

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

function written(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(written).join('');
  if (typeof part !== 'string') return typeof part === 'number' ? String(part) : '';
  // XML forbids the last two characters, as it does most controls.
  return inert(part.replace(/\r\n?/g, '\n')).replace(/[&<>"\ufffe\uffff]/g, (found) => ENTITIES[found] ?? '\ufffd');
}

/** A template's own line breaks and indentation are dropped. Attributes must be in double quotes. */
export const h = (pieces: TemplateStringsArray, ...parts: Part[]): Markup =>
  new Markup(pieces.map((piece, at) => piece.replace(/\n */g, '') + written(parts[at])).join(''));
