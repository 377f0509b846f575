// How many generator calls a plan asks for, before any retry.
import { type Arm, type Plan, rowCount, supports } from '../records/plan.ts';
import { count, grouped } from '../words.ts';
import { generatorOf } from './generator.ts';

/** Where the study sets no `maxTurns`, the budget sets aside calls for the usual number, and more may follow. */
export const DEFAULT_TURNS = { usual: 10, most: 50 };

/** The model calls to allow for one answer, if we call the arm's MCP servers for its model. Agents call theirs themselves. */
export function toolLoopTurns(arm: Arm): number | undefined {
  const { mcp } = generatorOf(arm.generator);
  return typeof mcp === 'object' && Object.keys(arm.mcp).length ? mcp.maxTurns ?? DEFAULT_TURNS.usual : undefined;
}

export const mostCalls = (arm: Arm): number => (arm.loop?.maxRounds ?? 1) * (toolLoopTurns(arm) ?? 1);

export const trialsOf = (plan: Plan, arm: Arm): number =>
  plan.cases.reduce((sum, kase) => sum + Number(supports(arm, kase)), 0) * plan.repeats;

export function plannedCalls(plan: Plan): { least: number; most: number } {
  const trials = plan.arms.map((arm) => trialsOf(plan, arm));
  return {
    least: trials.reduce((sum, count) => sum + count),
    most: trials.reduce((sum, count, at) => sum + count * mostCalls(plan.arms[at]), 0),
  };
}

/** A plan's size in words: "150 rows, 150 to 300 calls". */
export function sizeOf(plan: Plan): string {
  const { least, most } = plannedCalls(plan);
  return `${count(rowCount(plan), 'row')}, ${most > least ? `${grouped(least)} to ` : ''}${count(most, 'call')}`;
}
