// Finds what a reply marks as its answer. No key is consulted, so a reply cannot be searched for the right one.
import { tryJson } from '../records/parse.ts';

export interface Mark {
  text: string;
  /** Whether the model set it apart as final, as against saying "the answer is" on its way. */
  isFinal: boolean;
  start: number;
  end: number;
}

/** Words with which a model takes back what it has said. */
export const RETRACTION =
  /\b(wait|actually|correction|oops|on second thoughts?|scratch that|(my|a) mistake|i was wrong|(that|this)('s| is) (wrong|incorrect|not (right|correct)))\b/i;

const EMPHASIS = /(?<![\w*\\])(\*{1,3})(?=[^\s*])([^*\n]{0,300}[^\s*])\1(?![\w*])/g;
export const withoutEmphasis = (text: string): string => text.includes('*') ? text.replace(EMPHASIS, '$2') : text;

const TAG = /<(answer|final_answer|final|result|output)>([^]{0,5000}?)<\/\1>/gi;
const FIELD = /"(?:final_?)?answer"\s*:\s*("(?:[^"\\\n]|\\.)*"|[^\s,{}[\]"][^,}\n]*)/gi;
const HASHES = /(?:^|\s)#### *([^\n]*)/g;
const LABEL =
  /(?:\b(final|correct|right|best) )?(?:(?<!\b(?:this|calculated|an|that) )\b(?:answer|ans|antwort|respuesta|réponse|resposta)\b(?: (?:to|for) [^\n.:]{1,60}?(?= is\b))?|(最终)?答案|答え|정답|ответ)[*_ ]{0,3}(?:(?:is|would be|should be|will be|must be|ist|es|est)\b[*_]{0,2} ?:?|[是为は은]:?|[:：=]|[-–—](?= )|(?=\n))(?:(?:\*\*|__)(?=\s|$))?/giu;
/** A base model goes on to make up the next question, and answers that too. */
const NEXT_QUESTION = /\n {0,8}(\*\*|\[)?(Question|Q|Problem)\]?( \d+)?:/g;

function* boxesIn(reply: string): Generator<Mark> {
  let end = 0;
  for (const { 0: opening, index: start } of reply.matchAll(/\\(?:boxed|fbox) ?\{/g)) {
    if (start < end) continue;
    end = start + opening.length;
    for (let depth = 1; depth && end < reply.length; end++) depth += { '{': 1, '}': -1 }[reply[end]] ?? 0;
    yield { text: reply.slice(start + opening.length, end - 1), isFinal: true, start, end };
  }
}

/** What follows a label: the rest of its line, or else the next line or block of code. */
function after(reply: string, start: number, from: number, isFinal: boolean): Mark {
  const [whole, text] = /^\s*(?:\\\[|\$\$)?\s*(```[^]*?```|.*)/.exec(reply.slice(from, from + 5000))!;
  return { text, isFinal, start, end: from + whole.length };
}

function allMarks(reply: string): Mark[] {
  const spanning = (match: RegExpExecArray, text: string): Mark => ({
    text,
    isFinal: true,
    start: match.index,
    end: match.index + match[0].length,
  });
  const fields = [...reply.matchAll(FIELD)].map((match) =>
    spanning(match, match[1][0] === '"' ? String(tryJson(match[1]) ?? match[1].slice(1, -1)) : match[1])
  );
  // What a field says is inside it, and so is any other mark.
  if (fields.length) return fields;
  const labels = [...reply.matchAll(LABEL)].filter(({ 0: label, index }) =>
    /[^\w\s*]|\b(is|be|ist|est?)\b/i.test(label) || /(^|\n)[#*\s]*$/.test(reply.slice(Math.max(0, index - 9), index))
  );
  return [
    ...boxesIn(reply),
    ...[...reply.matchAll(TAG)].map((match) => spanning(match, match[2])),
    // With words after them, four hashes start a heading.
    ...[...reply.matchAll(HASHES)].filter(([, text]) =>
      /^[^\p{L}]*\d[^\p{L}]*(?<![.:)] ?)( ?\p{Ll}+\.?)?\s*$|^\S+\s*$/u.test(text) && !/^\p{L}{3}/u.test(text)
    )
      .map((match) => spanning(match, match[1])),
    ...labels.map(({ 0: label, 1: kind, 2: isFinal, index }) =>
      after(reply, index, index + label.length, /final/i.test(kind) || Boolean(isFinal))
    ),
  ].sort((a, b) => a.start - b.start);
}

function isAlternative(first: Mark, second: Mark, between: string): boolean {
  if (first.text.trim() === second.text.trim() || between.length > 20) return false;
  return /^[ $\\()*]*(or|and|,|\\text\{ ?or ?\})[ $\\()*]*$/.test(between);
}

/** A mark that holds another, as "The answer is \boxed{4}" does, gives way to it. Two that are joined are one hedge. */
function merged(marks: Mark[], reply: string): Mark[] {
  const kept: Mark[] = [];
  for (const mark of marks) {
    const last = kept.at(-1);
    if (last && mark.start < last.end) kept[kept.length - 1] = { ...mark, isFinal: mark.isFinal || last.isFinal };
    else if (last && isAlternative(last, mark, reply.slice(last.end, mark.start))) {
      Object.assign(last, { text: `${last.text} or ${mark.text}`, end: mark.end });
    } else kept.push(mark);
  }
  return kept.filter(({ text }) => text.trim());
}

/** The reply up to where it moves on to a question of its own. */
export function ownPart(reply: string): string {
  const first = reply.search(NEXT_QUESTION) < 0 ? undefined : allMarks(reply)[0];
  const next = first && [...reply.matchAll(NEXT_QUESTION)].find(({ index }) => index > first.start);
  return next ? reply.slice(0, next.index) : reply;
}

/** The marks that still stand, the most telling first: final ones before others, and later before earlier. */
export function marksIn(reply: string): Mark[] {
  const marks = merged(allMarks(reply), reply);
  const lastRetraction = [...reply.matchAll(new RegExp(RETRACTION, 'gi'))].at(-1)?.index ?? -1;
  const since = marks.filter(({ start }) => start > lastRetraction);
  return (since.length ? since : marks).reverse().sort((a, b) => Number(b.isFinal) - Number(a.isFinal));
}
