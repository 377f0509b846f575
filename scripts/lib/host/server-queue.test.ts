import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ServerQueue } from './server-queue.ts';

/** Plays calls, each as its start and the time of its reply, and gives them once all have ended. */
function play(calls) {
  const queue = new ServerQueue(), joined = [];
  const events = calls.flatMap(([start, end], at) => [[start, () => joined[at] = queue.join(() => now)], [end, () => {
    joined[at].hear();
    joined[at].end();
  }]]);
  let now = 0;
  for (const [time, happen] of events.sort(([a], [b]) => a - b)) {
    now = time * 1000;
    happen();
  }
  return joined;
}

test('at a server with one slot, a call is charged only its own time', () => {
  const calls = play([[0, 20], [0, 40], [0, 60], [0, 80]]);
  assert.deepEqual(calls.map((call) => call.waited() / 1000), [0, 20, 40, 60]);
  assert.ok(calls[3].wasCrowded(120));
});

test('a server that works on all calls at once is not taken for a queue', () => {
  for (const calls of [[[0, 30], [1, 31], [2, 32], [3, 33]], [[0, 90], [1, 80], [2, 95], [3, 5]]]) {
    assert.deepEqual(play(calls).map((call) => [call.waited(), call.wasCrowded(120)]), Array(4).fill([0, false]));
  }
  assert.ok(!play([[0, 50], [0, 70], [0, 90], [0, 20]]).some((call) => call.wasCrowded(120)));
});
