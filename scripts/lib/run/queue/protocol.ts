// What a coordinator and its workers keep on the server.
import type { Redis } from 'ioredis';
import * as z from 'zod';
import type { Room } from '../../records/budget.ts';
import { RowsRecord, trialId } from '../../records/rows.ts';
import { Spend } from '../../records/spend.ts';
import type { Pair } from '../local-executor.ts';

export const PREFIX = 'armslength';
/** The runs, oldest first. */
export const RUNS = `${PREFIX}:runs`;
/** How often each side shows that it is alive. */
export const TICK_MS = 100;

/** A run's keys. BullMQ's own lie beside them, under the same prefix. */
export function keysOf(run: string) {
  const key = (name: string): string => `${PREFIX}:${run}:al-${name}`;
  return {
    /** Set for as long as the server knows the run. */
    opened: key('opened'),
    /** Lapses when the coordinator dies. */
    lease: key('lease'),
    workerPlan: key('plan'),
    inputs: key('inputs'),
    /** Each delivery that is not yet accounted for, and the worker that took it. */
    tickets: key('tickets'),
    claims: key('claims'),
    /** Workers' messages. Those of a delivery stay until it has ended and its records are on disk. */
    inbox: key('inbox'),
    workers: key('workers'),
    /** The blobs that go out with a delivery, and those that come back. */
    blobs: (delivery: string): string => key(`blobs-${delivery}`),
  };
}
export type Keys = ReturnType<typeof keysOf>;

/** A worker stays subscribed here, so the server shows at once when its process is gone. */
export const presenceOf = (worker: string): string => `${PREFIX}:worker:${worker}`;

export interface Lease {
  /** Differs each time that a coordinator starts. */
  session: string;
  /** The hash of the workers' part of the plan. */
  workerPlan: string;
  /** No further call may start. */
  stopping: boolean;
  room?: Partial<Room>;
  /** By worker, what its agents have spent in trials that are still going. */
  unrecorded: Record<string, Spend>;
}

/** One delivery of a pair. */
export interface Job {
  pair: Pair;
  /** What the kept replies and starting rows have stored. */
  blobs: string[];
  /** The retries that the budget has set aside. */
  spare: number;
}

export const Heartbeat = z.object({
  name: z.string().max(300),
  jobs: z.int().min(0).max(4096),
  beat: z.int(),
  unrecorded: Spend,
  /** Whether the budget ran out during a trial. */
  isSpent: z.boolean(),
  /** Why this worker does not serve the run. */
  refusal: z.string().optional(),
});
export type Heartbeat = z.infer<typeof Heartbeat>;

export const Message = z.discriminatedUnion('type', [
  z.object({ type: z.literal('begin'), id: z.object(trialId) }),
  z.object({ type: z.literal('record'), record: RowsRecord }),
  /** `returned` leaves work for another delivery. `lost` is the coordinator's word for a worker that is gone. */
  z.object({ type: z.literal('end'), how: z.enum(['done', 'returned', 'lost']) }),
]);
export type Message = z.infer<typeof Message>;

/** A message may be sent again after a reconnection. `serial` tells the copy apart, and the coordinator's have none. */
export const post = (redis: Redis, keys: Keys, delivery: string, message: Message, serial = 0): Promise<unknown> =>
  redis.xadd(keys.inbox, '*', 'delivery', delivery, 'serial', serial, 'message', JSON.stringify(message));

const CLAIM = `if redis.call('hexists', KEYS[1], ARGV[1]) == 0 then return 0 end
redis.call('hsetnx', KEYS[2], ARGV[1], ARGV[2])
return redis.call('hget', KEYS[2], ARGV[1]) == ARGV[2] and 1 or 0`;

/** Only one claim on a delivery succeeds, however often BullMQ hands it out. The coordinator claims to withdraw. */
export const claim = async (redis: Redis, keys: Keys, delivery: string, claimant: string): Promise<boolean> =>
  await redis.eval(CLAIM, 2, keys.tickets, keys.claims, delivery, claimant) === 1;

export async function removeRun(redis: Redis, run: string): Promise<void> {
  await redis.multi().zrem(RUNS, run).del(keysOf(run).opened).exec();
  for await (const keys of redis.scanStream({ match: `${PREFIX}:${run}:*`, count: 1000 })) {
    if (keys.length) await redis.unlink(keys);
  }
}
