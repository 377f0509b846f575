// Which of a reply's quantities is its answer, and whether the reply commits to it.
import { type Mark, marksIn, ownPart, RETRACTION, withoutEmphasis } from './marks.ts';
import { plainNumerals, wordsAsDigits } from './numerals.ts';
import { type Decimal, quantitiesIn, type Quantity } from './quantities.ts';

export interface NumberAnswer extends Pick<Quantity, 'value' | 'isPercent'> {
  /** Why it is no answer, whatever its value. */
  doubt?: string;
  /** Whether no mark settled it, and other quantities disagree. */
  conflict: boolean;
}

export interface Reading {
  decimal?: Decimal;
  pick: 'first' | 'last' | 'only';
  /** What was asked. Its numbers are the givens, and are the least likely to be the answer. */
  question(): string;
}

/** A quantity with the words around it, as far as its sentence goes. */
type Found = Quantity & { before: string; after: string; sentence: number; isBold: boolean };

const BOUND =
  /([≤≥]|(?<![-=<>])[<>]=?|\b(more|less|fewer|greater|smaller|larger|higher|lower) than|\b(above|below|under|exceeds?)|\b(is|be|just|well) over|^over|[大小]于|超过) ?$/i;
const LIMIT = /\b(at least|at most|up to) $/i;
const OPEN_END = /^\+(?! ?\w)|^( \w+)? (or|and) (more|less|fewer|above|below|higher|lower|greater|up)\b|^以[上下]/;
const DENIAL =
  /(≠|!=|不是|(\b(not|never|neither|nor|cannot)|n['’]t)( (be|equal|equal to|exactly))?|\b(instead of|rather than)) ?$/i;
const ALTERNATIVE =
  /^(?<unit>[^\d\n]{0,12}?),? ?\(?(\b(or|to)( maybe| perhaps| possibly)?|[-–~〜或到]|或者) ?(about )?\p{Sc}?$/u;
const ASIDE =
  /\b(in|for|from|after|over|per|at|on|by|with|across|among|during|within|every|each|all|if|when|than|(out|goal) of|(the|those|these|his|her|their)( \w+)?) $/i;
const RESULT = /([=≈]|\b(equals?|equal to|gives( us)?|(results?|resulting) in|which is|to get|totall?ing|or)) ?$/;
const REMARK =
  /(^|\n|(?<=[.!] ))[\W\d]{0,6}(check|(to|let me|let's|let us|we can) (double.)?(check|verify)|verification|note|confidence|sanity check|sources?|references?|let me know)\b/i;

function foundIn(styled: string, decimal?: Decimal): Found[] {
  const marked = plainNumerals(styled.replace(/\*\*([^*\n]{1,200})\*\*/g, '\ue000$1\ue001')).replace(
    /<<[^<>\n]*>>| ?\[\d{1,2}\](?!\{)/g,
    (aside, at) => at ? '' : aside,
  );
  const bold = [...marked.matchAll(/\ue000([^\ue001]*)\ue001/g)].map(([, text]) => text);
  const plain = withoutEmphasis(marked.replace(/[\ue000\ue001`]/g, '')).replace(
    /(^|\n) *(Step \d+[:.]?|\d{1,2}[.)](?= +\S))/g,
    '$1',
  );
  const text = /\d|[√π]/.test(plain) ? plain : wordsAsDigits(plain);
  const boldValues = new Set(
    bold.filter((one) => !one.endsWith(':')).flatMap((one) => quantitiesIn(one, decimal)).map(({ value }) => value),
  );
  let sentence = 0, from = 0;
  return quantitiesIn(text, decimal).map((quantity) => {
    const { start, end } = quantity, pieces = text.slice(from, start).split(/\n|[.!?] |。/);
    sentence += pieces.length - 1;
    const before =
      (pieces.length > 1 ? pieces.at(-1)! : text.slice(Math.max(0, start - 60), start).split(/\n|[.!?] /).at(-1)!)
        .slice(-60);
    from = end;
    const after = text.slice(end, end + 60).split(/\n|\. /)[0];
    return {
      ...quantity,
      before: before.replace(/\p{Sc} ?$/u, ''),
      after,
      sentence,
      isBold: boldValues.has(quantity.value),
    };
  });
}

const isWorking = ({ after }: Found): boolean =>
  /^[^\d,;:=≈]{0,25}?\)? ?[=≈]|^ ([a-z/]+ [-+*×x/÷]|times|plus|minus|(divided|multiplied) by) \p{Sc}?\d/u.test(after);

/** Applies each preference in turn, as far as some quantity meets it. */
const preferring = (all: Found[], ...tests: ((one: Found) => boolean)[]): Found[] =>
  tests.reduce((left, test) => left.length > 1 && left.some(test) ? left.filter(test) : left, all);

/** The numbers that a question states. Of a sum that it asks for, those are the terms and not the total. */
function givensOf({ question, decimal }: Reading): Set<string> {
  const text = wordsAsDigits(plainNumerals(question())), terms = text.replace(/[-+*×÷/^√(){}]| x /g, '; ');
  return new Set(quantitiesIn(`${text}; ${terms}`, decimal).filter(({ isValue }) => isValue).map(({ value }) => value));
}

/** The result that a text's last sentence states, as against its working and what it repeats of the question. */
function concluding(all: Found[], reading: Reading): Found {
  let givens: Set<string> | undefined;
  const isGiven = ({ value }: Found): boolean => (givens ??= givensOf(reading)).has(value);
  const results = all.filter(({ before }) => RESULT.test(before)).map(({ value }) => value);
  return preferring(
    all.filter(({ sentence }) => sentence === all.at(-1)!.sentence),
    ({ before }) => !DENIAL.test(before),
    (one) => one.isValue && !isWorking(one),
    ({ isBold }) => isBold,
    ({ before, after }) => !(/\([^()]*$/.test(before) && after.includes(')')),
    ({ before }) => !/\b(because|since)\b[^,]*$/.test(before),
    ({ before }) => RESULT.test(before) || !ASIDE.test(before),
    ({ value }) => value === results.at(-1),
    (one) => RESULT.test(one.before) || !isGiven(one),
  ).at(-1)!;
}

/** Whether a text opens with its answer, and so is no sentence or working. */
const leads = (first: Found): boolean =>
  first.sentence === 0 && /^[\s\p{P}\p{S}]*(about |approximately |[a-z] ?[=≈] ?)?$/iu.test(first.before) &&
  first.isValue && !isWorking(first);

function doubtOf(chosen: Found, all: Found[], { question }: Reading): string | undefined {
  const { before, after } = chosen, at = all.indexOf(chosen);
  if (!chosen.isValue) return 'it is not worked out';
  if (DENIAL.test(before) || /^ (is|would be) (not|wrong|incorrect)\b/.test(after)) return 'it is denied';
  const isLimit = LIMIT.test(before) && !/least|most|m(in|ax)imum|need|must|enough|can\b/i.test(question());
  if (BOUND.test(before.trimStart()) || OPEN_END.test(after) || isLimit) return 'it is only a bound';
  const isHedge = (first?: Found, second?: Found): boolean => {
    if (!first || !second || first.value === second.value || first.sentence !== second.sentence) return false;
    const between = first.after.slice(0, second.start - first.end), joined = ALTERNATIVE.exec(between);
    if (/between $/i.test(first.before)) return /\band\b/.test(between);
    // "2 hours or 120 minutes" says one thing twice.
    const unit = joined?.groups?.unit.trim(),
      isRestated = first.isPercent !== second.isPercent || /^ cents/.test(second.after) ||
        (unit && !second.after.trim().startsWith(unit));
    return second.start - first.end < 30 && Boolean(joined) && !isRestated && !isEqual(first, second);
  };
  return isHedge(all[at - 1], chosen) || isHedge(chosen, all[at + 1]) ? 'it is one of two answers' : undefined;
}

const isEqual = (a: Found, b: Found): boolean =>
  Math.abs(Number(a.value) / Number(b.value) - 1) < 0.002 && /\./.test(a.value + b.value);

/** Whether the first quantity stands alone, with at most a unit or a reason, and is not the first of a list. */
function opensWithAnswer([first, second]: Found[]): boolean {
  const isListed = second?.sentence > 0 && second.isValue && !second.before.trim() && !/[a-z]{2}|=/i.test(second.after);
  return leads(first) && !isListed && /^[^\s\d,]*( [^\s\d,]+){0,2}(\s*$|,? (\(|because|since))/.test(first.after);
}

export function numberIn(whole: string, reading: Reading): NumberAnswer | undefined {
  if (/^[1-9]\d*$/.test(whole)) return { value: whole, isPercent: false, conflict: false };
  const { decimal, pick } = reading, reply = ownPart(whole);
  const answer = (chosen: Found, all: Found[], conflict = false): NumberAnswer => ({
    value: chosen.value,
    isPercent: chosen.isPercent,
    doubt: doubtOf(chosen, all, reading),
    conflict,
  });
  const hasMore = ({ end }: Mark): boolean => /\d/.test(reply.slice(end).split(REMARK)[0]);
  for (const mark of marksIn(reply).slice(0, 20)) {
    const rest = reply.slice(mark.end), all = foundIn(mark.text + (/^[ $\\)*,]*or .*/.exec(rest)?.[0] ?? ''), decimal);
    if (!all.length || (RETRACTION.test(rest) && !mark.isFinal && hasMore(mark))) continue;
    if (leads(all[0]) && !RETRACTION.test(mark.text)) return answer(all[0], all);
    // "Answer:" may also head the whole of the working.
    if (mark.isFinal || !hasMore(mark)) return answer(concluding(all, reading), all);
  }

  const [main] = reply.split(REMARK),
    all = [main, reply].reduce<Found[]>((found, text) => found.length ? found : foundIn(text, decimal), []);
  if (!all.length) return undefined;
  const conflict = all.some(({ value }) => value !== all[0].value);
  if (pick !== 'last') return answer(all[0], all, conflict);
  return opensWithAnswer(all) && !RETRACTION.test(reply)
    ? answer(all[0], all)
    : answer(concluding(all, reading), all, conflict);
}
