// Rewrites a run's files with valid checksums, as a forger could.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { canonical, stamp } from '../lib/records/canonical.ts';
import { Chain } from '../lib/records/chain.ts';
import { RunFolder } from '../lib/records/folder.ts';
import { read, readJson } from './harness.ts';

export function forge(dir, name, change) {
  const [{ '#': _, plan: _plan, ...header }, ...records] = read(dir, 'run', name).trim().split('\n').slice(0, -1).map((
    line,
  ) => JSON.parse(line));
  const chain = new Chain(), kept = change(records.map(({ '#': _, ...record }) => record), header);
  const lines = [
    ...chain.header(header, new RunFolder(join(dir, 'run')).readPlan()),
    ...kept.map((record) => chain.record(record)),
    chain.seal(),
  ];
  writeFileSync(join(dir, 'run', name), lines.join(''));
}

export function forgeReport(dir, change) {
  const { '#': _, ...report } = readJson(dir, 'run/report.json');
  change(report);
  writeFileSync(join(dir, 'run/report.json'), stamp(canonical(report)));
}
