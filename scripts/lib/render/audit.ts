// The audit, as labelled lines.
import type { Finding } from '../records/audit.ts';
import type { Report } from '../records/report.ts';
import { count, grouped, quoted } from '../words.ts';
import type { Fact } from './finding.ts';

const WORDING: Record<Finding, [label: string, noun: string]> = {
  seen: ['Saw hidden', 'text'],
  hiddenPath: ['Named hidden', 'call'],
  outside: ['Not allowed', 'call'],
  collision: ['Overwritten', 'change'],
  stray: ['Stray changes', 'file'],
};

export function auditFacts({ name, audit }: Report['arms'][0]): Fact[] {
  if (!audit) return [];
  const { transcripts, calls, used, findings } = audit;
  const kinds = Object.keys(calls).sort().map((kind) => `${grouped(calls[kind])} ${kind}`).join(', ');
  return [
    ['Tool calls', `${name}: ${transcripts ? kinds || 'none' : 'not reported'}`],
    ...used.filter(({ tool }) => !tool.startsWith('skill:')).map(({ tool, rows, calls }): Fact => [
      'Tool use',
      `${name}: ${tool} in ${grouped(rows)} of ${count(transcripts, 'row')}, ${count(calls, 'call')}`,
    ]),
    ...findings.map(({ kind, count: found, rows, first }): Fact => [
      WORDING[kind][0],
      `${name}: ${count(found, WORDING[kind][1])} in ${count(rows, 'row')}, first ${quoted(first.what)} in case ${
        quoted(first.case)
      }`,
    ]),
    ...(findings.length ? [] : [['Audit', `${name}: nothing flagged in ${count(audit.rows, 'row')}`] as Fact]),
  ];
}
