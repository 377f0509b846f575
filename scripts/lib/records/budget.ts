// A run has one budget, for its generators and its graders.
import type { Plan } from './plan.ts';
import type { Note, RowsRecord } from './rows.ts';
import type { Budget } from './settings.ts';
import { type Spend, tokensOf } from './spend.ts';

/** What is left of a budget. */
export type Room = Record<'calls' | 'tokens' | 'usd', number>;

/** What a record cost this run. One that was taken over was paid for by another. */
export const ownSpend = (record: RowsRecord): Spend | undefined =>
  record.type === 'note' ? record.data?.spend as Spend : record.reused ? undefined : record.spend;

export const budgetInForce = (plan: Plan, notes: Note[]): Budget =>
  notes.findLast(({ data }) => data?.budget)?.data?.budget as Budget ?? plan.budget;

export function roomLeft({ calls = Infinity, tokens = Infinity, usd = Infinity }: Budget, ...spent: Spend[]): Room {
  const total = (amount: (spend: Spend) => number | undefined): number =>
    spent.reduce((sum, spend) => sum + (amount(spend) ?? 0), 0);
  return {
    calls: calls - total((spend) => spend.calls),
    tokens: tokens - total(tokensOf),
    usd: usd - total((spend) => spend.costUsd),
  };
}
