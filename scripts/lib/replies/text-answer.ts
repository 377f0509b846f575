// The short answer in a reply, without the words and the Markdown around it.
import { codeIn } from './code.ts';
import { marksIn, ownPart, RETRACTION } from './marks.ts';

const WRAPPERS = [
  ...['""', "''", '``', '“”', '„“', '‘’', '«»', '「」'].map((pair) => [...pair]),
  ...['***', '**', '*', '$$', '$', '_'].map((mark) => [mark, mark]),
  ['\\(', '\\)'],
  ['\\[', '\\]'],
  ...['text', 'textbf', 'mathrm', 'mathbf'].map((command) => [`\\${command}{`, '}']),
];
/** A stop after a space or another stop is part of the answer, as in `git add .`, and so is a factorial. */
const CLOSING = /(?<=[^\s.。])[.。]$|(?<=[^\s\d!])[!！]$|(?<=.)(です|입니다)$/;
const OPENING = /^(#{1,6}|>|[-*•]) +(?=\S[^\n]*$)/;

/** Takes one layer of styling off a text. With `quotesOnly`, Markdown stays. */
function peeled(text: string, quotesOnly = false): string {
  const closing = CLOSING.exec(text.slice(-4));
  if (closing) return text.slice(0, -closing[0].length);
  const fenced = /^```(?:[\w+-]*\r?\n)?([^`]+)```$/.exec(text);
  if (fenced) return fenced[1].trim();
  for (const [open, close] of quotesOnly ? WRAPPERS.slice(0, 8) : WRAPPERS) {
    const inner = text.slice(open.length, -close.length);
    if (inner && text.startsWith(open) && text.endsWith(close) && !inner.includes(close)) return inner.trim();
  }
  return quotesOnly ? text : text.replace(/^__(?![a-z_]+__$)(.+)__$/, '$1').replace(OPENING, '');
}

/** A text, and each thing that it becomes as its styling is taken off. */
export function layersOf(text: string, quotesOnly = false): string[] {
  const layers = [text.trim()];
  for (let next; layers.length < 8 && (next = peeled(layers.at(-1)!, quotesOnly)) !== layers.at(-1);) layers.push(next);
  return layers;
}

const DOUBT =
  /^\W*(or|nor|and|but not|maybe|perhaps|possibly|unless|alternatively|not|no|is (not|wrong|incorrect)|isn't)\b|^\s*[/?]/i;
const DENIAL = /\b(not|never|neither|either|or|nor|unlike|than|except|instead of)\b|n['’]t\b/i;

/** Whether what follows an answer leaves it standing: prose, and not a second answer or a change of mind. */
const onlyExplains = (rest: string): boolean =>
  !DOUBT.test(rest) && !RETRACTION.test(rest) && !/\b(could|might|may) (also|instead) be\b/i.test(rest) &&
  (/^[\s.]*\(.*\)\W*$/.test(rest) || /^[^\p{L}]*[\p{Lu}\p{Lo}][^\n]*(\s\S+){2}|[:。]/u.test(rest.slice(0, 400)));

/** The start of a text, where that is an answer and the rest explains it. */
function headOf(text: string): string {
  const yesNo = /^[*_]*(yes|no|true|false)[*_]*(?:[,;:!.] | [-–—] )[*_]*(.*)/is.exec(text);
  if (yesNo) {
    return /^\W*(or|and|yes|no|true|false)\b(?! \w+ \w)/i.test(yesNo[2]) || RETRACTION.test(yesNo[2]) ? text : yesNo[1];
  }
  const end = text.search(
    /\n|(?<=[^\s.]{3}[.!。][*_]{0,3}) (?=\p{Lu})| \((?=[^()]*\)\W*$)|,? (?=because|since|which )|, (?=not (?!sure|certain|really|quite))/u,
  );
  if (end <= 0) return text;
  const rest = text.slice(end);
  return (/^,? (because|since|which)|^, not /.test(rest) ? !RETRACTION.test(rest) : onlyExplains(rest))
    ? text.slice(0, end)
    : text;
}

/** The one bold phrase in the reply's last or only sentence that has any. */
function boldIn(reply: string): string | undefined {
  const bold = [...reply.matchAll(/\*\*([^*\n]{1,200})\*\*(?!:)/g)].filter(([, text]) => !text.endsWith(':')),
    last = bold.at(-1);
  if (!last || RETRACTION.test(reply.slice(last.index))) return undefined;
  const line = reply.slice(reply.lastIndexOf('\n', last.index) + 1).split('\n')[0];
  const isAlone = bold.every(([, text]) => text === last[1]) ||
    (reply.trimEnd().endsWith(line.trimEnd()) && line.split('**').length === 3);
  return isAlone && !DENIAL.test(line.replace(last[0], '')) ? last[1] : undefined;
}

const PLEASANTRY = /^(sure|certainly|of course)[!.]\s+(?=\S)|(?<=\S) ?[✅✔✓🎉😊🙂]\ufe0f?$/giu;
const CLASS_LABEL =
  /^[#* ]{0,8}(?:(?:predicted|final|overall) )?(?:label|sentiment|category|class|classification|prediction|verdict|intent|output|result)\*{0,2}:(?:\*\*(?=\s))?/gim;

/** What follows a label such as "Sentiment:", where it opens the reply or is the only one. Two in a row are a hedge. */
function classIn(reply: string): string | undefined {
  const [first, second] = reply.matchAll(CLASS_LABEL);
  if (!first || (second && first.index > 0)) return undefined;
  const text = reply.slice(first.index + first[0].length, second?.index).trim();
  const isHedge = second?.[0] === first[0] && !text.includes('\n');
  return isHedge ? undefined : headOf(text);
}

/** The readings of a reply's answer, from the widest to the narrowest. A mark that has the expected form goes first. */
export function readingsOf(whole: string, hasForm?: (text: string) => unknown): string[] {
  const reply = ownPart(whole).trim().replace(PLEASANTRY, ''),
    marks = marksIn(reply),
    mark = marks.find(({ text }) => hasForm?.(text)) ?? marks[0];
  if (mark) {
    const rest = reply.slice(mark.end), text = mark.text.trim();
    // An offer of another answer may come just after the mark.
    return /^[ $\\)*,]*or\b/.test(rest)
      ? [text + rest.split('\n')[0]]
      : [text, headOf(text), boldIn(text) ?? headOf(text)];
  }
  const inner = layersOf(reply).at(-1)!;
  const labelled = classIn(reply);
  if (labelled) return [inner, headOf(inner), labelled];
  return [inner, headOf(inner), reply.includes('```') ? codeIn(reply) : boldIn(reply) ?? headOf(inner)];
}

/** The option that a text chooses, as in `(B)`, `B) Paris` or `option B`. */
export function choiceIn(text: string): string | undefined {
  const plain = text.replace(/[*_$`]|\\(text\w*|math\w+)|\\[()]|[{}]/g, '').trim();
  const [, letter, rest] =
    /^(?:(?:option|choice|letter) *)?[([]?([A-Za-z])(?:[)\]]|[.:,](?=\s|$)|$| (?=[-–—(]|is (?:the )?(?:correct|right|best)))(.*)/is
      .exec(plain) ?? [];
  const offersAnother =
    /^[\s,]*((or|and|\/|&)\s*)?(\([A-Z]\)|[A-Z](?![\w'’ -]\w))[\s.,]*($|or\b|and\b)|^\W*(or|and)\W*$|\b(or|and) \([A-Z]\)|^\W*is (not|wrong|incorrect)|\n\W?[A-Z][.)] /;
  return letter && !offersAnother.test(rest) ? letter : undefined;
}

const CLOSING_LINE =
  /^\W*(?:(?:so|hence|the|correct|answer|ans|option|choice|is)\W+)*([A-Z])\W*(?:is(?: (?:the|correct|right|best|answer|option|choice))+\W*)?$/i;

/** The option that a reply with no mark ends on, or else the only one that it names as the outcome of a sentence. */
export function statedChoice(reply: string): string | undefined {
  const [last, before = ''] = reply.trim().split('\n').slice(-2).reverse().map((line) =>
    CLOSING_LINE.exec(line.slice(0, 80))?.[1]
  );
  if (last && !before && /[A-Z]/.test(last)) return last;
  const stated = reply.matchAll(
    /(?<!(?:not|n['’]t|never|may|might|could) )\b(?:is|be|are|called|known as|choose)[:*\s]{1,9}(?:option |choice )?(?:\(([A-Z])\)|([A-Z])(?:\)|\.(?! [A-Z]\.)|\*\*))(?![*,]* (?:or|and)\b)/g,
  );
  const letters = new Set([...stated].map(([, bracketed, bare]) => bracketed ?? bare));
  return letters.size === 1 && !RETRACTION.test(reply) ? [...letters][0] : undefined;
}
