// The sections after the cases. One that has nothing to show has no body, and is left out.
import { OUTCOMES } from '../../records/grades.ts';
import type { Arm } from '../../records/plan.ts';
import type { Report, Usage } from '../../records/report.ts';
import { clip, count, grouped, percent } from '../../words.ts';
import type { Details } from '../details.ts';
import { runFacts } from '../facts.ts';
import { h, type Part } from '../markup.ts';
import * as say from '../phrases.ts';
import { type CaseLink, note, type Section, table, terms, verbatim } from './parts.ts';

/** The facts that have a table here. Any other is listed in the audit. */
const TABULATED = [
  'Tool',
  'Diagnostics',
  'Parsing',
  'Loop',
  'Fixed after',
  'Capability',
  'Near misses',
  'Spend',
  'Judging',
];
const NEAR_MISSES = 25;

function outcomes({ arms, capabilities }: Report): Part {
  const met = OUTCOMES.filter((outcome) => arms.some((arm) => arm.outcomes[outcome]));
  return [
    table('Outcomes', [
      ['Arm', ...met],
      ...arms.map(({ name, outcomes }) => [name, ...met.map((one) => grouped(outcomes[one]))]),
    ]),
    capabilities.length > 0 && terms(capabilities.map((capability) => ['Capability', say.capabilityLine(capability)])),
  ];
}

function loops({ arms }: Report): Part[] {
  const fates = ['fixed', 'broken', 'cosmetic', 'stillWrong'] as const;
  return arms.flatMap(({ name, loop }) =>
    loop
      ? h`<p>${name} ${say.loopLine(loop)}.</p>${
        loop.credit.length > 0 && table(`Diagnostics shown to ${name}`, [
          ['Changed after', 'Fixed', 'Broken', 'Cosmetic', 'Still wrong'],
          ...loop.credit.slice(0, 100).map((row) => [clip(row.code, 200), ...fates.map((fate) => grouped(row[fate]))]),
        ])
      }`
      : []
  );
}

function diagnostics({ arms }: Report): Part[] {
  const classes = Object.keys(arms[0].diagnostics ?? {});
  const parsing = arms.flatMap(({ name, parsing }) =>
    parsing
      ? [[
        name,
        `${grouped(parsing.parsed)}/${grouped(parsing.answers)}`,
        percent(parsing.rate),
        grouped(parsing.parsedButWrong),
      ]]
      : []
  );
  return [
    classes.length > 0 && table('Diagnostics by class', [
      ['Diagnostics', ...arms.map(({ name }) => name)],
      ...classes.map((kind) => [kind, ...arms.map(({ diagnostics }) => grouped(diagnostics?.[kind] ?? 0))]),
    ]),
    parsing.length > 0 && table('Parsing', [['Arm', 'Parsed', 'Rate', 'Parsed but wrong'], ...parsing]),
  ].filter(Boolean);
}

const nearMisses = ({ nearMisses: { count: all, rows } }: Report, link: CaseLink): Part =>
  all > 0 && [
    note([
      `${count(all, 'wrong answer holds', 'wrong answers hold')} the key, and still scored 0.`,
      all > NEAR_MISSES && ` These are the first ${NEAR_MISSES}.`,
    ]),
    table('Near misses', [
      ['Case', 'Arm', 'Answer', 'Key'],
      ...rows.slice(0, NEAR_MISSES).map((row) => [link(row.case), row.arm, row.answer, clip(row.key, 200)]),
    ], 'words'),
  ];

function spend({ arms, usage, judging }: Report): Part {
  if (!usage.calls && !judging) return note('No calls, tokens or costs were reported.');
  const known = (amount: number | null, isPartial = false): string =>
    amount === null ? 'unknown' : `${isPartial ? '≥ ' : ''}${grouped(Math.round(amount))}`;
  const columns: [string, (used: Usage) => string][] = [
    ['Model calls', (used) => known(used.calls)],
    ['Tool calls', (used) => known(used.toolCalls)],
    ['Context calls', (used) => known(used.contextCalls)],
    ['Tokens in', (used) => known(used.inputTokens, used.callsWithoutTokens > 0)],
    ['Tokens out', (used) => known(used.outputTokens, used.callsWithoutTokens > 0)],
    ['Seconds', ({ seconds }) => seconds === null ? 'unknown' : grouped(Number(seconds.toFixed(1)))],
    ['Cost', (used) => used.costUsd === null ? 'unknown' : say.costOf(used)],
  ];
  const shown = columns.filter(([, cell]) => cell(usage) !== '0');
  const row = (name: string, used: Usage): Part[] => [name, ...shown.map(([, cell]) => cell(used))];
  return table('Spend', [
    ['Arm', ...shown.map(([title]) => title)],
    ...arms.map((arm) => row(arm.name, arm.usage)),
    row('All arms', usage),
    ...(judging ? [row('Judging', judging)] : []),
  ]);
}

function settingsOf(arm: Arm, { generator, models, tools }: Report['arms'][0], { plan }: Details): [string, Part][] {
  const { prompt, system, loop, context, mcp, files } = arm;
  const settings: [string, Part][] = [
    ['Generator', [generator, ...models.slice(0, 5)].join(', ')],
    ...Object.entries(tools).map(([name, { version, commit, sha256 }]): [string, Part] => [
      'Tool',
      [name, version, commit ? `commit ${commit.slice(0, 12)}` : `sha256 ${sha256.slice(0, 12)}`].filter(Boolean).join(
        ', ',
      ),
    ]),
    ['Context', context.map(({ id }) => id).join(', ')],
    ['MCP', Object.keys(mcp).join(', ')],
    [
      'Files',
      files && clip(Object.keys(plan.trees[files]).join(', '), 500) || arm.filesByCase && 'Its own for each case',
    ],
    ['Removes', arm.removes?.join(', ')],
    ['Loop', loop && `from ${loop.from}, up to ${count(loop.maxRounds, 'round')} of ${loop.feedback.type} feedback`],
    ['System', system && verbatim(clip(system, 10_000))],
    ['Prompt', prompt && verbatim(clip(prompt, 10_000))],
  ];
  return settings.filter(([, value]) => value);
}

const design = (report: Report, details: Details): Part =>
  h`<div class="sides">${
    details.plan.arms.map((arm, at) =>
      h`<article><h3>${arm.name} <small>${at === 0 && 'baseline'}</small></h3>${
        terms(settingsOf(arm, report.arms[at], details))
      }</article>`
    )
  }</div>`;

const hashes = (report: Report, { rowsHash }: Details): Part => [
  h`<p>Anyone with the run folder can check every hash, and recompute the grades and this report, offline:</p>`,
  verbatim('armslength verify RUN'),
  terms([
    ['plan.json', h`<code>${report.plan}</code>`],
    ['rows.jsonl', h`<code>${rowsHash}</code>`],
    ['grades.jsonl', h`<code>${report.input}</code>`],
    ['Methods', `grader ${report.design.grader}, analysis ${report.method}`],
  ]),
  note([
    'These SHA-256 hashes show that the files belong together, not when they were made. ',
    'A grader that runs a program is run again only with --exec.',
  ]),
];

export function findingSections(report: Report, details: Details, link: CaseLink): Section[] {
  const audit = runFacts(report).filter(([label]) => !TABULATED.includes(label));
  return [
    { id: 'outcomes', title: 'Outcomes', body: outcomes(report) },
    { id: 'loop', title: 'Loop', body: loops(report) },
    { id: 'diagnostics', title: 'Diagnostics', body: diagnostics(report) },
    { id: 'near-misses', title: 'Near misses', body: nearMisses(report, link) },
    { id: 'audit', title: 'Audit', body: audit.length > 0 && terms(audit) },
    { id: 'spend', title: 'Spend', body: spend(report) },
    { id: 'arms', title: 'Arms', body: !details.plan.imported && design(report, details) },
    { id: 'verify', title: 'Verify', body: hashes(report, details) },
  ].filter(({ body }) => Array.isArray(body) ? body.length : body);
}
