// How many generator calls a plan asks for, before any retry.
import { type Arm, type Plan, rowCount, supports } from '../records/plan.ts';
import { count, grouped } from '../words.ts';

const DEFAULT_TURNS = 10;

/** Agents call their MCP servers themselves. For HTTP models we do. */
export const hasToolLoop = ({ generator: { type }, mcp }: Arm): boolean =>
  (type === 'openai' || type === 'anthropic') && Object.keys(mcp).length > 0;

export const turnsOf = (arm: Arm): number =>
  hasToolLoop(arm) ? (arm.generator as { maxTurns?: number }).maxTurns ?? DEFAULT_TURNS : 1;

export const mostCalls = (arm: Arm): number => (arm.loop?.maxRounds ?? 1) * turnsOf(arm);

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
