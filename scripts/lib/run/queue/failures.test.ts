import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  cli,
  completion,
  fakeApi,
  read,
  readJson,
  readLines,
  soakOnly,
  study,
  sums,
  unless,
} from '../../../testing/harness.ts';
import { until, valkey } from '../../../testing/queue.ts';
import { keysOf, RUNS } from './protocol.ts';

const needs = { ...unless('valkey-server'), timeout: 120_000 };
const rowsIn = (dir) => readLines(dir, 'run/rows.jsonl').filter(({ type }) => type === 'row');
const reportIn = (dir) => readJson(dir, 'run/report.json');

/** A model that is right more often when asked for care, and holds its replies while `held` says so. */
async function model(t) {
  const api = await fakeApi(t, async ({ messages: [{ content }] }, _, request) => {
    api.waiting++;
    await sleep(10);
    await until(() => !api.held(request) || request.socket.destroyed);
    api.waiting--;
    const [a, b] = content.match(/\d+/g).map(Number);
    return completion(String(a + b + Number(a % (content.includes('carefully') ? 7 : 3) === 0)));
  });
  t.after(() => api.held = () => false);
  return Object.assign(api, { waiting: 0, held: () => false });
}

test(
  'three workers, one killed and then the coordinator, give the comparison of a local run',
  soakOnly(needs),
  async (t) => {
    const [queue, api] = [await valkey(t), await model(t)];
    const generator = { type: 'openai', baseUrl: api.baseUrl, model: 'm', apiKeyEnv: 'KEY' };
    const dir = sums(120, api.baseUrl, { generator });
    const workers = ['doomed', 'b', 'c'].map((KEY) => queue.worker(['-j', '2'], { env: { KEY } }));
    const isDoomed = ({ headers }) => headers.authorization.endsWith('doomed');
    // The others wait for the doomed worker to take its pair.
    api.held = (request) => isDoomed(request) || api.requests.filter(isDoomed).length < 2;
    const first = queue.study(dir);
    await until(() => api.requests.length >= 60);
    api.held = () => true;
    workers[0].child.kill('SIGKILL');
    await first.says(/is gone/);
    await until(() => read(dir, 'run/rows.jsonl').split('the worker was lost').length === 3);
    first.child.kill('SIGKILL');
    await first;

    const [saved, asked] = [rowsIn(dir).length, api.requests.length];
    api.held = () => false;
    await until(() => api.requests.length > asked && api.waiting === 0);
    const second = await queue.study(dir);
    assert.equal(second.code, 0, second.stderr);
    assert.match(second.stderr, /Collecting \d+ pairs/);
    assert.ok(saved > 0 && saved < 240);

    const report = reportIn(dir);
    assert.equal(api.requests.length, 242, "only the killed worker's calls were made again");
    assert.deepEqual([report.usage.calls, report.usage.callsWithoutTokens, report.usage.inputTokens], [
      242,
      2,
      240 * 90,
    ]);
    assert.equal((await cli(dir, 'verify run')).code, 0);
    assert.deepEqual(await queue.redis.keys('*'), []);

    const local = await study(sums(120, api.baseUrl, { generator }), [], { env: { KEY: 'local' } });
    assert.equal(local.report.comparisons[0].verdict, 'better');
    const verdictOf = ({ plan, comparisons: [{ cases, gained, lost, difference, interval, p, verdict }] }) => (
      { plan, cases, gained, lost, difference, interval, p, verdict }
    );
    assert.deepEqual(verdictOf(report), verdictOf(local.report));
  },
);

test(
  'a coordinator killed again and again writes each record once, and repeats no round',
  soakOnly(needs),
  async (t) => {
    const queue = await valkey(t);
    const api = await fakeApi(t, ({ messages }) => sleep(20, completion(String(messages.length))));
    const feedback = { type: 'command', command: ['sh', 'lint.sh'] };
    const arms = [{ name: 'once' }, { name: 'loop', from: 'once', maxRounds: 3, feedback }];
    const dir = sums(40, api.baseUrl, { arms }, { 'lint.sh': `echo '{"ok": false}'` });
    for (const _ of [1, 2]) queue.worker(['-j', '2']);
    for (const calls of [20, 70, 120]) {
      const run = queue.study(dir);
      await until(() => api.requests.length >= calls);
      run.child.kill('SIGKILL');
      await run;
    }
    const last = await queue.study(dir);
    assert.equal(last.code, 0, last.stderr);
    assert.deepEqual([api.requests.length, reportIn(dir).usage.calls], [160, 160]);
    assert.equal((await cli(dir, 'verify run')).code, 0);
  },
);

test("a killed worker's loop goes on elsewhere from its last round, with its evidence", needs, async (t) => {
  const queue = await valkey(t);
  const api = await fakeApi(t, async ({ messages }, nth) => {
    if (nth === 3) await first;
    return completion(String(messages.length));
  });
  const dir = sums(1, api.baseUrl, {
    context: [{ id: 'hint', command: ['echo', 'a hint'] }],
    arms: [
      { name: 'once' },
      { name: 'loop', from: 'once', maxRounds: 3, feedback: { type: 'command', command: ['echo', '{"ok":false}'] } },
    ],
  });
  const first = queue.worker(), run = queue.study(dir);
  await until(() => api.requests.length === 3);
  first.child.kill('SIGKILL');
  queue.worker();
  const { code, stderr } = await run;
  assert.equal(code, 0, stderr);
  assert.deepEqual(api.requests.map(({ body }) => body.messages.length), [1, 3, 5, 5, 7]);
  assert.match(api.requests[4].body.messages[0].content, /a hint/);
  assert.ok(reportIn(dir).limits.some((limit) => /lost with 1 call in flight/.test(limit)));
});

test('a worker that was cut off cannot replace a result, and its spend is reported', needs, async (t) => {
  const [queue, sockets] = [await valkey(t), []];
  let isCut = false;
  const link = createServer((near) => {
    const far = connect(queue.port, '127.0.0.1');
    for (const socket of [near, far]) sockets.push(socket.on('error', () => {}));
    isCut ? [near, far].forEach((socket) => socket.destroy()) : near.pipe(far).pipe(near);
  }).listen(0, '127.0.0.1');
  await once(link, 'listening');
  t.after(() => link.close());
  const api = await fakeApi(t, async (_, nth) => {
    await until(() => nth <= 2 ? isCut : nth <= 4 || read(dir, 'run/rows.jsonl').split('taken back').length === 3);
    return completion(nth <= 2 ? 'late' : 'first');
  });
  const dir = sums(2, api.baseUrl);
  const worker = queue.worker(['-j', '2'], { at: queue.url.replace(queue.port, link.address().port) });
  const run = queue.study(dir);
  await until(() => api.requests.length === 2);
  isCut = true;
  sockets.forEach((socket) => socket.destroy());
  await Promise.all([worker.says(/Lost the queue/), run.says(/is gone/)]);
  queue.worker(['-j', '2']);
  await until(() => api.requests.length >= 5);
  isCut = false;
  assert.equal((await run).code, 0);
  assert.deepEqual(rowsIn(dir).map(({ answer }) => answer), Array(4).fill('first'));
  assert.equal(reportIn(dir).usage.calls, api.requests.length);
  assert.ok(reportIn(dir).limits.some((limit) => /later reported 200 tokens/.test(limit)));
});

test('a message that breaks the rules is refused, and its pair is done again', needs, async (t) => {
  const [queue, api] = [await valkey(t), await model(t)], dir = sums(1, api.baseUrl), run = queue.study(dir);
  await run.says(/No worker is serving this run/);
  const keys = keysOf((await queue.redis.zrange(RUNS, 0, -1))[0]), [id] = await queue.redis.hkeys(keys.tickets);
  const record = { type: 'row', case: 'c0', arm: 'plain', repeat: 1, answer: 'forged', score: 1 };
  const message = JSON.stringify({ type: 'record', record });
  await queue.redis.xadd(keys.inbox, '*', 'delivery', id, 'serial', 1, 'message', message);
  await run.says(/carries its own score/);
  queue.worker();
  assert.equal((await run).code, 0);
  assert.doesNotMatch(read(dir, 'run/rows.jsonl'), /forged/);
  assert.equal(api.requests.length, 2);
});

test('Ctrl-C on either side saves the calls in flight', needs, async (t) => {
  const [queue, api] = [await valkey(t), await model(t)], dir = sums(20, api.baseUrl);
  const worker = queue.worker(['-j', '2']), run = queue.study(dir);
  for (const [side, code] of [[worker, 0], [run, 4]]) {
    api.held = () => true;
    if (side === run) queue.worker(['-j', '2']);
    await until(() => api.waiting === 2);
    side.child.kill('SIGINT');
    await side.says(/Stopping/);
    api.held = () => false;
    assert.equal((await side).code, code);
  }
  assert.equal(rowsIn(dir).length, api.requests.length);
  assert.deepEqual(await queue.redis.keys('*'), []);
  assert.equal((await queue.study(dir)).code, 0);
  assert.deepEqual([api.requests.length, reportIn(dir).usage.callsWithoutTokens], [40, 0]);
});

test('a dead server stops the run with a message, and workers serve its successor', soakOnly(needs), async (t) => {
  const [queue, api] = [await valkey(t), await model(t)], dir = sums(6, api.baseUrl);
  api.held = () => true;
  const [worker, quitter, run] = [queue.worker(['-j', '2']), queue.worker(['-j', '2']), queue.study(dir)];
  await until(() => api.waiting === 4);
  queue.server.child.kill('SIGKILL');
  await Promise.all([worker.says(/Lost the queue/), quitter.says(/Lost the queue/)]);
  api.held = () => false;
  quitter.child.kill('SIGINT');
  assert.match((await quitter).stderr, /Stopped without reaching the queue/);
  const stopped = await run;
  assert.equal(stopped.code, 4);
  assert.match(stopped.stderr, /the queue at redis:\/\/127.0.0.1:\d+ failed/);
  assert.match((await queue.study(dir)).stderr, /cannot reach the queue .*ECONNREFUSED/);

  const successor = await valkey(t, { port: queue.port }), resumed = await successor.study(dir);
  assert.equal(resumed.code, 0, resumed.stderr);
  assert.ok(readJson(join(dir, 'run/report.json')).limits.some((limit) => /no longer had the work/.test(limit)));
});
