// Finds, for the cases and arms of a plan, those of an earlier run that were asked the same.
import { changedLoads } from '../identity/changed-loads.ts';
import { requestKeys, treatmentKey } from '../identity/requests.ts';
import type { RunFolder } from '../records/folder.ts';
import type { Plan } from '../records/plan.ts';

/** A case of the new plan and one of the old. For each new arm, `arms` has the old arm that was asked the same, or -1. */
export interface Match {
  kase: number;
  oldCase: number;
  arms: number[];
  /** What the new arms are asked. */
  requests: string[];
}

export class Matcher {
  readonly #plan: Plan;
  readonly #studyDir: string;
  /** By case and arm. */
  #requests?: string[][];

  constructor(plan: Plan, studyDir: string) {
    this.#plan = plan;
    this.#studyDir = studyDir;
  }

  /** For each arm, the old arms with its treatment. One with its own name comes first. */
  #likeArms(folder: RunFolder, old: Plan): number[][] {
    const plan = this.#plan, oldKeys = old.arms.map((_, at) => treatmentKey(old, at));
    return plan.arms.map(({ name }, at) => {
      const key = treatmentKey(plan, at), isNamed = (other: number): number => Number(old.arms[other].name === name);
      return [...old.arms.keys()].filter((other) =>
        oldKeys[other] === key &&
        !changedLoads(folder, old.loads?.arms[other], plan.loads?.arms[at], this.#studyDir).length
      ).sort((a, b) => isNamed(b) - isNamed(a));
    });
  }

  /** No old case or arm is matched twice, so equal requests stay separate calls. With `singleArms`, one arm is enough. */
  match(folder: RunFolder, old: Plan, singleArms: boolean): Match[] {
    const plan = this.#plan, likeArms = this.#likeArms(folder, old);
    if (singleArms ? likeArms.every((like) => !like.length) : likeArms.some((like) => !like.length)) return [];
    const requests = this.#requests ??= requestsOf(plan), oldRequests = requestsOf(old);
    const starts = [plan, old].map(({ arms }) =>
      arms.map(({ loop }) => arms.findIndex(({ name }) => name === loop?.from))
    );
    const matches = new Map<number, Match>(), used = new Set<number>();

    function tryPair(kase: number, oldCase: number | undefined, needsAll: boolean): boolean {
      if (oldCase === undefined || used.has(oldCase) || matches.has(kase)) return false;
      const arms: number[] = [];
      for (const [at, like] of likeArms.entries()) {
        const hasSameStart = (other: number): boolean => starts[0][at] < 0 || arms[starts[0][at]] === starts[1][other];
        arms.push(
          like.find((other) =>
            !arms.includes(other) && oldRequests[oldCase][other] === requests[kase][at] && hasSameStart(other)
          ) ?? -1,
        );
      }
      if (needsAll ? arms.includes(-1) : arms.every((other) => other < 0)) return false;
      matches.set(kase, { kase, oldCase, arms, requests: requests[kase] });
      used.add(oldCase);
      return true;
    }

    const byId = new Map(old.cases.map(({ id }, at) => [id, at]));
    plan.cases.forEach(({ id }, kase) => tryPair(kase, byId.get(id), true));
    if (matches.size === plan.cases.length) return [...matches.values()];
    const byRequest = new Map<string, Set<number>>();
    for (const [oldCase, asked] of oldRequests.entries()) {
      for (const request of used.has(oldCase) ? [] : asked) {
        byRequest.set(request, (byRequest.get(request) ?? new Set<number>()).add(oldCase));
      }
    }
    for (const needsAll of singleArms ? [true, false] : [true]) {
      for (const [kase, asked] of requests.entries()) {
        // An arm may ask the same of every case, so the rarest request is followed.
        const [rarest = []] = asked.flatMap((request) => byRequest.get(request) ?? []).sort((a, b) => a.size - b.size);
        for (const oldCase of matches.has(kase) ? [] : rarest) {
          if (!tryPair(kase, oldCase, needsAll)) continue;
          for (const request of oldRequests[oldCase]) byRequest.get(request)!.delete(oldCase);
          break;
        }
      }
    }
    return [...matches.values()];
  }
}

function requestsOf(plan: Plan): string[][] {
  const keys = plan.arms.map((arm) => requestKeys(plan, arm));
  return plan.cases.map((kase) => keys.map((keyOf) => keyOf(kase)));
}
