// The top of the page: the verdicts, and the figures behind them.
import type { Comparison, OverallComparison, Report } from '../../records/report.ts';
import { count, grouped, percent, points } from '../../words.ts';
import { caveatsOf } from '../caveats.ts';
import { inOrder, leadFacts } from '../facts.ts';
import { verdictSentence } from '../finding.ts';
import { h, type Markup, type Part } from '../markup.ts';
import * as say from '../phrases.ts';
import { type CaseLink, note, type Section, table, terms } from './parts.ts';
import { differenceAxis, type Estimate, plot, RATES } from './plot.ts';

const STRATA = 100;
const MOVED = 8;

const toneOf = ({ verdict, nonInferior }: Comparison): string =>
  verdict === 'inconclusive' && nonInferior ? 'better' : verdict;

/** The arms' names are set apart, since they may be ordinary words. */
function sentence(test: OverallComparison, report: Report): Part {
  const names: string[] = [];
  return verdictSentence(test, report, (name) => `\0${names.push(name) - 1}\0`).split('\0')
    .map((piece, at) => at % 2 ? h`<span>${names[Number(piece)]}</span>` : piece);
}

function verdict(test: OverallComparison, report: Report): Markup {
  const { difference, interval, p, gained, lost, cases } = test;
  const figures = [
    [difference === null ? 'None' : `${points(difference)} points`, 'difference'],
    [say.range(interval, points), '95% interval'],
    [say.pValue(p), `over ${count(cases, 'paired case')}`],
    [`${grouped(gained)} gained, ${grouped(lost)} lost`, 'cases that moved'],
  ];
  const { measure, scope, verdict } = test.decision, isUsual = measure === 'correct' && scope === 'similar';
  const tone = !report.valid ? 'doubtful' : isUsual && verdict !== 'same' ? toneOf(test) : verdict;
  const facts = leadFacts(test, report);
  return h`<div class="verdict ${tone}">
    <h2>${sentence(test, report)}.</h2>
    ${
    isUsual && h`<ul>${figures.map(([figure, meaning]) => h`<li><b>${figure}</b> <small>${meaning}</small></li>`)}</ul>`
  }
    ${facts.length > 0 && terms(facts)}
  </div>`;
}

export function heading(report: Report): Markup {
  const warnings = say.labels(report);
  return h`<header>
    <p class="note"><b>armslength</b> · ${report.question && `${report.name} · `}${say.designLine(report)}</p>
    <h1>${report.question ?? report.name}</h1>
    ${
    warnings.length > 0 &&
    h`<p class="warnings">${warnings.map((label) => h`<a href="#limits">${label}</a> `)}</p>`
  }
    ${inOrder(report).map((test) => verdict(test, report))}
  </header>`;
}

function differences({ comparisons, strata, design: { margin }, valid }: Report): Markup {
  const shown = strata.length > 1 ? strata.slice(0, STRATA) : [];
  const estimate = (label: string, test: Comparison, tone: string): Estimate => ({
    label,
    aside: count(test.cases, 'case'),
    value: test.difference,
    interval: test.interval,
    figure: test.difference === null ? 'not compared' : points(test.difference),
    range: say.range(test.interval, points),
    tone,
  });
  const estimates = comparisons.flatMap((test, at) => [
    estimate(comparisons.length > 1 ? test.arm : 'All cases', test, `overall ${valid ? toneOf(test) : 'doubtful'}`),
    ...shown.map(({ name, comparisons }) => estimate(name, comparisons[at], 'stratum')),
  ]);
  const axis = differenceAxis(estimates.filter(({ value }) => value !== null).map(({ interval }) => interval), margin);
  const [{ arm, baseline }] = comparisons;
  return h`<h3>${comparisons.length > 1 ? 'Each arm' : arm} minus ${baseline}, in points</h3>
    ${plot('Differences', estimates, axis)}
    ${
    note([
      'Bars are 95% intervals.',
      margin !== undefined && ' The dashed line is the margin.',
      shown.length > 0 && ' Strata describe the result, and carry no verdict.',
      strata.length > STRATA && ` ${grouped(strata.length - STRATA)} more strata are in report.json.`,
    ])
  }`;
}

const rates = ({ arms }: Report): Markup =>
  plot(
    'Rates',
    arms.map((arm) => ({
      label: arm.name,
      aside: `${grouped(arm.correct)}/${grouped(arm.scored)}`,
      value: arm.rate,
      interval: arm.interval,
      figure: say.rateOf(arm),
      range: say.range(arm.interval, percent),
      tone: 'arm',
    })),
    RATES,
  );

function pairs(test: OverallComparison, link: CaseLink): Markup {
  const { arm, baseline, pairs: { both, gained, lost, neither }, withNearMisses: lenient } = test;
  const cell = (rows: number, kind: string): Markup =>
    h`<span class="${rows > 0 && kind}"><b>${grouped(rows)}</b> <small>${kind}</small></span>`;
  const moved = (way: 'gained' | 'lost'): Part => [
    test.moved[way].slice(0, MOVED).map((id, at) => [at > 0 && ', ', link(id)]),
    test[way] > MOVED ? ` and ${grouped(test[way] - MOVED)} more` : !test[way] && 'none',
  ];
  const changes = [say.changeOf(test.tokens, 'tokens'), say.changeOf(test.seconds, 's')].filter(Boolean).join(', ');
  const facts: [string, Part][] = [
    ['Cases gained', moved('gained')],
    ['Cases lost', moved('lost')],
    ['Each answer', !test.measures && changes],
    ['If near misses counted', lenient && `${say.difference(lenient)}, ${lenient.verdict}`],
  ];
  return h`<div class="halves">${
    table(`Pairs of ${baseline} and ${arm}`, [
      ['Pairs of rows', `${arm} correct`, `${arm} not`],
      [`${baseline} correct`, cell(both, 'both'), cell(lost, 'lost')],
      [`${baseline} not`, cell(gained, 'gained'), cell(neither, 'neither')],
    ], 'pairs')
  }${terms(facts.filter(([, text]) => text))}</div>`;
}

export const resultSections = (report: Report, link: CaseLink): Section[] => [
  { id: 'result', title: 'Result', body: [differences(report), h`<h3>Rate of each arm</h3>`, rates(report)] },
  { id: 'pairs', title: 'Pairs', body: report.comparisons.map((test) => pairs(test, link)) },
  {
    id: 'limits',
    title: 'Limits',
    body: h`<ul class="limits">${caveatsOf(report).map((limit) => h`<li>${limit}</li>`)}</ul>`,
  },
];
