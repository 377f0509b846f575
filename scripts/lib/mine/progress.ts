// What `mine` says as it goes, and at the end.
import { clip, count, grouped, inert } from '../words.ts';
import { subjectOf } from './history.ts';
import type { MineLog } from './log.ts';
import type { Candidate } from './screen.ts';
import type { TaskTrial } from './trials.ts';

const firstLine = (text: string): string => clip(text.trim().split('\n')[0], 200);

export function trialLine({ commit, kase }: Candidate, trial: TaskTrial, kept: number, wanted: number): string {
  const heading = `[${kept}/${wanted}] ${kase.id} ${clip(subjectOf(commit), 60)}`;
  if (!trial.kept) return inert(`${heading}: dropped, ${firstLine(trial.reason)}`);
  const facts = [`kept, ${count(trial.failingBefore.length, 'test fails', 'tests fail')} before the fix`];
  if (trial.flaky.length) facts.push(`${count(trial.flaky.length, 'flaky test')} set aside`);
  if (kase.unstatedNames) facts.push(`its text never gives ${clip(kase.unstatedNames, 80)}`);
  return inert(`${heading}: ${facts.join('; ')}`);
}

export function summary(log: MineLog): string {
  const reasons = new Map<string, number>();
  for (const { dropped, fingerprint } of log.outcomes) {
    if (dropped === undefined) continue;
    // What follows a colon or a bracket in a trial's reason is particular to its commit.
    const reason = fingerprint ? firstLine(dropped).split(/: |; | \(/)[0] : dropped;
    reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
  }
  const { cases } = log, flagged = cases.filter(({ stratum }) => stratum).length;
  const lines = [
    `Kept ${count(cases.length, 'task')}, and dropped ${count(log.outcomes.length - cases.length, 'commit')}.`,
    ...[...reasons].sort(([a, inA], [b, inB]) => inB - inA || (a < b ? -1 : 1))
      .map(([reason, amount]) => `${grouped(amount).padStart(8)}  ${reason}`),
    `${log.path} lists each commit with its reason.`,
  ];
  if (flagged) {
    lines.push(
      `${count(flagged, 'task is', 'tasks are')} in the stratum unstated-names, with tests that need a name that the ` +
        'text never gives. Add the names in unstatedNames to the task, in cases.jsonl.',
    );
  }
  return inert(lines.join('\n'));
}
