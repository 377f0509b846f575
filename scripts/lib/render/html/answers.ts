// What opens under a case: the arms' answers side by side, with how each came about.
import { type Outcome, SCORED, UNSCORED } from '../../records/grades.ts';
import type { Plan } from '../../records/plan.ts';
import { count } from '../../words.ts';
import type { CaseDetail, Passage, RowDetail } from '../details.ts';
import { h, type Markup, type Part } from '../markup.ts';
import { note, terms, verbatim } from './parts.ts';

const isAmong = (outcomes: readonly string[], outcome: Outcome): boolean => outcomes.includes(outcome);

export function toneOf({ outcome, score }: RowDetail): 'right' | 'partial' | 'wrong' | 'gap' | 'aside' {
  if (outcome === 'correct') return 'right';
  if (isAmong(SCORED, outcome)) return score ? 'partial' : 'wrong';
  return isAmong(UNSCORED, outcome) ? 'gap' : 'aside';
}

/** Marks the stretch of words in which a text differs from another, unless that is nearly all of it. */
function marked(text: string, other?: string): Part {
  if (other === undefined) return text;
  const [own, theirs] = [text, other].map((whole) => whole.match(/[\p{L}\p{N}]+|[^]/gu) ?? []);
  const shared = Math.min(own.length, theirs.length);
  let start = 0, end = 0;
  while (start < shared && own[start] === theirs[start]) start++;
  while (start + end < shared && own.at(-1 - end) === theirs.at(-1 - end)) end++;
  const middle = own.slice(start, own.length - end).join('');
  if (!middle || middle.length > text.length * 0.8) return text;
  return [own.slice(0, start).join(''), h`<mark>${middle}</mark>`, own.slice(own.length - end).join('')];
}

/** The DOM grader says where the page first differed: "PLACE, expected THIS, got THAT". */
function detailOf(detail: string): Markup {
  const [, place, expected, got] = /^(scenario .*?[:,]) expected (.*?), got (.*)$/s.exec(detail) ?? [];
  if (!place) return h`<p class="detail">${detail}</p>`;
  return h`<div class="detail">${place.slice(0, -1)}${
    terms([['Expected', verbatim(marked(expected, got))], ['Got', verbatim(marked(got, expected))]])
  }</div>`;
}

const passages = (list: Passage[]): Part =>
  list.map(({ label, text }) => h`<p class="label">${label}</p>${text && verbatim(text)}`);

const folded = (title: string, list?: Passage[]): Part =>
  Boolean(list?.length) && h`<details><summary>${title} (${list!.length})</summary>${passages(list!)}</details>`;

function roundsOf({ rounds = [] }: RowDetail): Part {
  const steps = rounds.map(({ answer, ok, shown, diagnostics }, at) =>
    h`<li>
      <p class="label">${at ? `Revision ${at}` : 'Locked answer'}: ${ok ? 'accepted' : 'rejected'} by the validator${
      !shown && ', which the model was not told'
    }</p>
      ${rounds.length > 1 && verbatim(marked(answer, rounds[at - 1]?.answer))}
      ${diagnostics.map(({ label, text }) => h`<p class="detail"><b>${label}</b> ${text}</p>`)}
    </li>`
  );
  return steps.length > 0 &&
    h`<details${
      steps.length > 1 && h` open`
    }><summary>Feedback rounds (${steps.length})</summary><ol>${steps}</ol></details>`;
}

function answerOf(row: RowDetail, arm: string): Markup {
  const { outcome, score, near, tokens, ms, answer, evidence, extracted, detail, findings = [] } = row;
  const used = [tokens && count(tokens, 'token'), ms && `${Number((ms / 1000).toPrecision(2))} s`].filter(Boolean);
  const verdict = toneOf(row) === 'partial' ? `scored ${Number(score!.toPrecision(3))}` : outcome;
  return h`<article>
    <h4>${arm} <span class="tag ${toneOf(row)}">${verdict}${near && ', near miss'}</span> <small>${
    used.join(', ')
  }</small></h4>
    ${answer && verbatim(answer)}
    ${extracted && note(['Read as ', h`<code>${extracted}</code>`])}
    ${evidence && note(`Cites ${evidence}`)}
    ${detail && detailOf(detail)}
    ${findings.map(({ label, text }) => h`<p class="detail"><b>Audit: ${label}</b> ${text}</p>`)}
    ${row.output && h`<details><summary>Output of the checks</summary>${verbatim(row.output)}</details>`}
    ${roundsOf(row)}
    ${folded('Context shown', row.context)}
    ${folded('Tool calls', row.transcript)}
    ${folded('Files changed', row.changes)}
    ${row.clipped && note('Clipped to fit the page. The run folder has all of it.')}
  </article>`;
}

export function answersOf({ about, rows }: CaseDetail, plan: Plan): Markup {
  const { arms, repeats } = plan;
  const sides = Array.from({ length: repeats }, (_, repeat) =>
    h`${repeats > 1 && h`<h3>Repeat ${repeat + 1}</h3>`}
      <div class="sides">${arms.map(({ name }, arm) => answerOf(rows[repeat * arms.length + arm], name))}</div>`);
  const variables = about.map(({ label, text }): [string, Part] => [label, verbatim(text)]);
  return h`<div class="answers">${about.length > 0 && terms(variables)}${sides}</div>`;
}
