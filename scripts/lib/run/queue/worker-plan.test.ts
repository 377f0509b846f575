import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { read, sums, write } from '../../../testing/harness.ts';
import { makePlan } from '../../plan/make-plan.ts';
import { readStudy } from '../../plan/study-file.ts';
import { Blobs } from '../../records/blobs.ts';
import { sha256 } from '../../records/canonical.ts';
import { download, partsOf } from './transfer.ts';
import { workerHost } from './worker-host.ts';
import { commonBlobs, pack, unpack } from './worker-plan.ts';

const command = (script) => ({ type: 'command', command: ['sh', script] });
const FILES = { 'adapter.sh': '# adapter', 'helper.sh': '# helper', 'grade.sh': '# grader' };

async function packed(settings) {
  const dir = sums(1, '', { generator: command('adapter.sh'), ...settings }, FILES);
  const { plan, pinner } = await makePlan(readStudy(join(dir, 'study.json'))), blobs = new Blobs(write({}));
  pinner.copyTo(blobs);
  const workerPlan = unpack(JSON.stringify(pack(plan)));
  return { workerPlan, blobs, sent: commonBlobs(workerPlan.design).map(blobs.text).sort() };
}

test('with no grader command, pinned helpers are sent, unless they were pinned along with the key', async () => {
  const { sent, workerPlan } = await packed({ pins: ['helper.sh'] });
  assert.deepEqual([sent, workerPlan.withheld], [['# adapter', '# helper'], {}]);
  assert.deepEqual((await packed({ pins: ['.'] })).sent, ['# adapter']);
});

test("a helper that could be the grader's comes from the worker's own folder, checked", async () => {
  const { sent, workerPlan, blobs } = await packed({ pins: ['helper.sh'], grader: command('grade.sh') });
  assert.deepEqual(sent, ['# adapter']);
  assert.throws(() => workerHost(workerPlan, blobs), /does not send helper.sh/);
  assert.throws(() => workerHost(workerPlan, blobs, write({ 'helper.sh': '# other' })), /helper.sh has changed/);
  assert.equal(
    read(workerHost(workerPlan, blobs, write({ 'helper.sh': '# helper' })).studyDir, 'helper.sh'),
    '# helper',
  );
});

test('a script that both answers and grades is not sent', async () => {
  const { sent, workerPlan, blobs } = await packed({ grader: command('adapter.sh') });
  assert.deepEqual(sent, []);
  assert.throws(() => workerHost(workerPlan, blobs, write({})), /does not send adapter.sh/);
});

test('a blob arrives whole at any size, or is refused', async () => {
  const [from, to] = [new Blobs(write({})), new Blobs(write({}))];
  for (const size of [0, 1, 2 ** 20, 2 ** 20 + 1]) {
    const bytes = Buffer.alloc(size, 7), hash = from.put(bytes), fields = new Map(partsOf(from, hash));
    const server = { hgetBuffer: (_, field) => fields.get(field) ?? null };
    await download(server, 'key', to, [hash]);
    assert.equal(sha256(to.read(hash)), hash);
    fields.set(`${hash}:0`, Buffer.from('other'));
    await assert.rejects(download(server, 'key', to, [hash]), /missing or damaged/);
  }
});
