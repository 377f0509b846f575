// Turns commit messages into the text of a task.
import type { Lines } from './change.ts';
import type { Commit } from './history.ts';
import { isTrailer, peopleIn, withoutReferences } from './references.ts';

/** Words that say that there was a change, and nothing about what it was. */
const FILLER = new Set(
  `a add added adding address addressed adds again also an and another apply as at be bug bugfix bugs build by case
  cases change changelog changes chore ci clean cleanup code comment comments commit coverage doc docs documentation
  failing feat feature feedback few fix fixed fixes fixing fixup followup for format formatting from improve in is issue issues
  it lint linter linting main make master merge minor misc more new nit nits of on oops pass patch pr readme refactor
  regression remove requested review small some someone squash stuff style suggestion suggestions test testing tests
  the things this to tweak tweaks typo typos unit up update updated updates wip with work`.split(/\s+/),
);
const FEWEST_WORDS = 3;
/** Shorter code, such as the line `return null` or the quote `a[0]`, gives nothing away. */
const SHORTEST_LINE = 12;
const SHORTEST_QUOTE = 6;

const MERGE_LINE = /^\W*Merged? (pull request|(remote-tracking )?branch|tag|commit|PR|[\da-f]{7,})\b/i;
const BULLET = /^\s*(?:[*+-]|\d+[.)]) +/;
const NAME = /^[\w.:#'$@/,-]+(\(\))?$/;
const QUOTE = /(?<!\w)(`+|'|")(.+?)\1(?!\w)/g;
/** A list item such as `- sum.js total(): use floor` tells how the fix was made. */
const FILE_NOTE = /^\s*[*+-] +`?[\w/.-]+\.([cm]?[jt]sx?|py|go|rs|java|rb)\b[^:\n]{0,40}:/;
const FENCED = /(^ *```[^]*?^ *```)/m;

function tellingWords(text: string): string[] {
  // Chinese and Japanese have no spaces, and about two characters to a word.
  const words = text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]{1,2}|\p{L}[\p{L}\p{N}]*/gu) ?? [];
  return words.filter((word) => !FILLER.has(word));
}

export const saysEnough = (text: string): boolean => new Set(tellingWords(text)).size >= FEWEST_WORDS;

const squeezed = (code: string): string => code.replace(/[\s;]/g, '').replaceAll('"', "'");

/** Names, signatures and the wording of messages are what a task needs, so they do not count as code. */
const isExpression = (code: string): boolean =>
  /[()[\]{}=<>!&|?+*]/.test(code) && !/^[\w.:#$]+[!?]?(\([\w,]*\))?$/.test(code);

/** Gives a test of whether some text holds code that the fix adds. */
function fixFinder({ added, removed }: Lines): (text: string) => boolean {
  const before = squeezed(removed.join('')), after = squeezed(added.join(''));
  const isNew = (code: string): boolean => after.includes(code) && !before.includes(code);
  const newLines = added.map(squeezed).filter((line) =>
    line.length >= SHORTEST_LINE && !NAME.test(line) && isNew(line)
  );
  return (text) => {
    const quotes = [...text.matchAll(QUOTE)].map((match) => squeezed(match[2]));
    const whole = squeezed(text);
    return quotes.some((quote) => quote.length >= SHORTEST_QUOTE && isExpression(quote) && isNew(quote)) ||
      newLines.some((line) => whole.includes(line));
  };
}

/** Splits a message into fenced blocks and paragraphs. */
function blocksOf(message: string): string[] {
  const lines = message.split(/\r?\n/).filter((line) => !isTrailer(line) && !MERGE_LINE.test(line));
  const parts = lines.join('\n').split(FENCED);
  return parts.flatMap((part, at) => at % 2 ? [part] : part.split(/\n\s*\n/))
    .map((block) => block.replace(/^\n+/, '').trimEnd());
}

const isCode = (block: string): boolean => /^( *```| {4}|\t|diff --git|@@ )/.test(block) && !BULLET.test(block);

/** Cleans a paragraph or a list, sentence by sentence. */
function cleanProse(block: string, people: string[], holdsFix: (text: string) => boolean): string {
  const items = block.split(/\n(?=\s*(?:[*+-]|\d+[.)]) )/).map((item) => {
    const sentences = item.replace(BULLET, '').replace(/\s*\n\s*/g, ' ').split(/(?<=[^.]{2}[.!?]) +(?=[\p{Lu}`])/u);
    const text = sentences.filter((sentence) => !holdsFix(sentence))
      .map((sentence) => withoutReferences(sentence, people))
      .filter((sentence) => /\p{L}/u.test(sentence))
      .join(' ');
    if (!tellingWords(text).length || FILE_NOTE.test(item)) return '';
    return (BULLET.exec(item)?.[0] ?? '') + text;
  });
  return items.filter(Boolean).join('\n');
}

/** The task that some commits describe: one commit, or a merge and then the commits of its branch. It may be ''. */
export function taskText(commits: Commit[], code: Lines): string {
  const people = commits.flatMap(({ author, committer, message }) => [author, committer, ...peopleIn(message)]);
  const holdsFix = fixFinder(code);
  const written = commits.flatMap(({ message }) => blocksOf(message)).filter(Boolean);
  // Without its title, the rest of a message seldom says what is wanted.
  if (!written.length || holdsFix(written[0].split('\n')[0])) return '';
  const blocks = new Map<string, string>();
  for (const block of written) {
    if (isCode(block) && holdsFix(block)) continue;
    const text = isCode(block) ? block : cleanProse(block, people, holdsFix);
    // A merge or a squashed list often repeats the subject.
    const key = isCode(block) ? text : tellingWords(text).join(' ') + text.replace(/\D/g, '');
    if (text && !blocks.has(key)) blocks.set(key, text);
  }
  return [...blocks.values()].join('\n\n');
}
