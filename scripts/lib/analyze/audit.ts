// Sums the trials' audits by arm, and words what they mean for the run.
import type { ArmAudit, TrialAudit } from '../records/audit.ts';
import type { Plan } from '../records/plan.ts';
import type { Report } from '../records/report.ts';
import type { TrialId } from '../records/rows.ts';
import { count, quoted, some } from '../words.ts';

/** Finds an entry, adding it first if need be. */
function entry<T>(list: T[], isIt: (item: T) => boolean, fresh: T): T {
  return list.find(isIt) ?? list[list.push(fresh) - 1];
}

export function addAudit(sofar: ArmAudit | undefined, audit: TrialAudit, { case: id, repeat }: TrialId): ArmAudit {
  const total = sofar ?? { rows: 0, transcripts: 0, calls: {}, used: [], findings: [] };
  total.rows++;
  if (audit.calls) total.transcripts++;
  for (const [kind, calls] of Object.entries(audit.calls ?? {})) total.calls[kind] = (total.calls[kind] ?? 0) + calls;
  for (const [tool, calls] of Object.entries(audit.used ?? {})) {
    const use = entry(total.used, (item) => item.tool === tool, { tool, rows: 0, calls: 0 });
    use.rows += Number(calls > 0);
    use.calls += calls;
  }
  for (const { kind, count, first: what } of audit.findings) {
    const fresh = { kind, count: 0, rows: 0, first: { case: id, repeat, what } };
    const finding = entry(total.findings, (item) => item.kind === kind, fresh);
    finding.rows++;
    finding.count += count;
  }
  return total;
}

export const sightings = ({ audit }: Report['arms'][0]): ArmAudit['findings'][0] | undefined =>
  audit?.findings.find(({ kind }) => kind === 'seen');

export const auditFaults = (arms: Report['arms']): string[] =>
  arms.flatMap((arm) => {
    const seen = sightings(arm);
    if (!seen) return [];
    const first = `${seen.first.what} in case ${quoted(seen.first.case)}`;
    return `The run is not valid: ${arm.name} saw hidden material in ${count(seen.rows, 'row')}, first ${first}.`;
  });

function isolation({ isolation, sandbox }: Plan): string {
  if (isolation === 'none') {
    return 'The agents ran with no sandbox (isolation: none): they could read the key and reach the network, ' +
      'and only the audit would show it.';
  }
  const hosts = sandbox?.hosts?.length ? ` and ${some(sandbox.hosts)}` : '';
  return `The agents ran in a sandbox, without the study's files and with no network but the model's endpoint${hosts}. ` +
    'That does not show that the model never saw these cases.';
}

export function auditCaveats(arms: Report['arms'], plan: Plan): string[] {
  const sentences = arms.flatMap(({ name, audit }) => {
    if (!audit) return [];
    const unused = audit.used.filter(({ calls }) => !calls).map(({ tool }) => tool);
    const blind = audit.rows - audit.transcripts;
    return [
      unused.length ? `${name} never called ${some(unused)}, so this run says little about what that returns.` : [],
      blind ? `${name} reported no tool calls for ${count(blind, 'row')}; only answers and changes were audited.` : [],
    ].flat();
  });
  const hasAgents = !plan.imported && plan.arms.some(({ generator }) => generator.type === 'agent');
  return hasAgents ? [isolation(plan), ...sentences] : sentences;
}
