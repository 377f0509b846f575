import { type Amendment, UNSCORED } from '../records/grades.ts';
import type { Plan } from '../records/plan.ts';
import { type Report, REPORT_FORMAT } from '../records/report.ts';
import { addSpend } from '../records/spend.ts';
import { sightings } from './audit.ts';
import { caveats } from '../render/caveats.ts';
import { loopResult, parsing } from './loops.ts';
import { armResult, comparisons } from './results.ts';
import { StopWatch } from './scores.ts';
import type { Tally } from './tally.ts';
import { usageOf } from './usage.ts';

/** Raise it whenever the same grades could give a report with other bytes. */
export const ANALYSIS_METHOD = 'paired/1';

function byStratum({ cases }: Plan, order: number[]): [string, number[]][] {
  const groups = new Map<string, number[]>();
  for (const kase of order) {
    const { stratum } = cases[kase];
    if (stratum === undefined) continue;
    if (!groups.has(stratum)) groups.set(stratum, []);
    groups.get(stratum)!.push(kase);
  }
  return [...groups].sort(([a], [b]) => a < b ? -1 : 1);
}

function describeArm(tally: Tally, at: number): Report['arms'][0] {
  const { plan } = tally, { generator, tools } = plan.arms[at], { spend, models, diagnostics } = tally.arms[at];
  const classes = [...plan.diagnostics?.rules.map(({ name }) => name) ?? [], 'unclassified'];
  return {
    ...armResult(tally, [...plan.cases.keys()], at, spend),
    generator: plan.imported ? 'imported' : generator.type,
    models: [...models].sort(),
    tools: Object.fromEntries(Object.entries(tools).map(([name, program]) => [name, plan.pins.programs[program]])),
    diagnostics: plan.diagnostics && Object.fromEntries(classes.map((name) => [name, diagnostics?.get(name) ?? 0])),
    parsing: parsing(tally, at),
    loop: loopResult(tally, at),
    audit: tally.arms[at].audit,
  };
}

/** The report, as a function of the grades alone. */
export function buildReport(tally: Tally, hashes: { plan: string; input: string }, amendment?: Amendment): Report {
  const { plan } = tally;
  const watch = plan.stopEarly ? new StopWatch(tally.scores).advance() : undefined;
  // Only early stopping depends on the running order, and the cases' own order is far quicker to walk.
  const needed = watch ? plan.order.slice(0, watch.taken) : [...plan.cases.keys()];
  tally.setAside(plan.order.slice(needed.length));

  const arms = plan.arms.map((_, at) => describeArm(tally, at));
  const total = (outcome: keyof Report['arms'][0]['outcomes']): number =>
    arms.reduce((sum, arm) => sum + arm.outcomes[outcome], 0);
  const malformed = [...tally.malformed].filter((trial) => tally.outcome(trial) === 'error').length;
  const [expected, missing, unneeded] = [tally.roster.size, total('missing'), total('unneeded')];
  const strata = byStratum(plan, needed).map(([name, cases]) => ({
    name,
    cases: cases.length,
    arms: plan.arms.map((_, at) => armResult(tally, cases, at, tally.arms[at].spendByStratum.get(name))),
    comparisons: comparisons(tally, cases),
  }));
  const capabilities = strata.filter(({ name }) => plan.arms.some((arm) => arm.unsupported.includes(name))).map((
    stratum,
  ) => ({
    stratum: stratum.name,
    arms: stratum.arms.map(({ name, outcomes }, at) => ({
      name,
      supported: !plan.arms[at].unsupported.includes(stratum.name),
      correct: outcomes.correct,
      rows: stratum.cases * plan.repeats,
    })),
  }));

  const report: Omit<Report, 'limits'> = {
    format: REPORT_FORMAT,
    method: ANALYSIS_METHOD,
    ...hashes,
    name: plan.name,
    question: plan.question,
    valid: !plan.smoke && UNSCORED.every((outcome) => total(outcome) === 0) && !arms.some(sightings),
    preregistered: !plan.imported && !amendment,
    exploratory: amendment?.name,
    smoke: plan.smoke,
    design: {
      cases: plan.cases.length,
      repeats: plan.repeats,
      grader: plan.imported ? 'imported' : (amendment?.grader ?? plan.grader).type,
      margin: plan.margin,
    },
    stoppedAfter: unneeded ? needed.length : undefined,
    rows: {
      expected,
      observed: expected - missing - malformed - unneeded,
      missing,
      malformed,
      unneeded: watch && unneeded,
    },
    arms,
    comparisons: comparisons(tally, needed, { nearMisses: true }),
    strata,
    capabilities,
    nearMisses: tally.nearMisses,
    usage: usageOf(tally.arms.reduce((sum, { spend }) => addSpend(sum, spend), {})),
    judging: tally.judging && usageOf(tally.judging),
    departures: tally.notes.filter(({ kind }) => kind === 'departure').map(({ text }) => text),
  };
  return { ...report, limits: caveats(report, tally) };
}
