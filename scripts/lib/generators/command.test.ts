import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { read, study, sums } from '../../testing/harness.ts';
import { caveatsOf } from '../render/caveats.ts';

const shell = (script) => ({ type: 'command', command: ['sh', '-c', script] });

test("an adapter gets the case's text byte for byte, and no key or arm name", async () => {
  const input = '{# {{input}} $& {% \u2028 "é"';
  const cases = [{ id: 'q', input, answer: 'KEY-1', aliases: ['KEY-2'], notes: 'KEY-3' }];
  const arms = [{ name: 'ARM-1' }, { name: 'ARM-2' }];
  const dir = sums(1, '', {
    cases,
    arms,
    prompt: '<{{ input }}>',
    generator: shell('cat > seen; env > environment; echo \'{"answer": "x"}\''),
  });
  await study(dir, ['-j', '1']);
  const seen = JSON.parse(read(dir, 'seen'));
  assert.deepEqual([seen.prompt, seen.messages], [`<${input}>`, [{ role: 'user', content: `<${input}>` }]]);
  assert.doesNotMatch(read(dir, 'seen') + read(dir, 'environment'), /KEY-|ARM-/);
});

test("an adapter's answer is graded as written, though it spells a variable's value, a tool's path or a long number", async () => {
  const cases = ['"us-east-1"', '"#!/bin/sh"', '12345678901234567891'].map((json) => ({
    json,
    answer: json.replaceAll('"', ''),
  }));
  const generator = { type: 'command', command: ['echo', '{"answer": {{json}} }'] };
  const dir = sums(1, '', {
    cases,
    generator,
    prompt: '-',
    arms: [{ name: 'a' }, { name: 'b' }],
    env: ['REGION'],
    tools: { sh: '/bin/sh' },
  });
  const { report, stderr } = await study(dir, [], { env: { REGION: 'us-east-1' } });
  assert.deepEqual([
    report.arms[0].correct,
    /a and b are identical/.test(stderr),
  ], [3, true]);
});

test('an adapter that never ran is an error, never a pass', async () => {
  const arms = [{ name: 'broken', generator: shell('if then') }, { name: 'chatty', generator: shell('echo hello') }];
  const { code, report } = await study(
    sums(3, '', { arms, generator: undefined, grader: { type: 'regex', pattern: '^(?!.*sorry)' } }),
  );
  assert.deepEqual([code, report.valid, report.rows.malformed, report.arms.map(({ outcomes }) => outcomes.error)], [
    4,
    false,
    3,
    [3, 3],
  ]);
});

test("a timeout is the agent's, and ends its whole process group", async () => {
  const dir = sums(1, '', {
    timeoutSeconds: 0.3,
    generator: shell('(until [ -e go ]; do sleep 0.05; done; touch late) & sleep 9'),
  });
  const { code, report } = await study(dir);
  assert.deepEqual([code, report.arms[0].outcomes.timeout], [0, 1]);
  writeFileSync(join(dir, 'go'), '');
  await sleep(300);
  assert.ok(!existsSync(join(dir, 'late')));
});

test('output past the limit is an error', async () => {
  const { report } = await study(sums(1, '', { generator: shell('yes') }));
  assert.match(caveatsOf(report)[0], /more than the limit of 8 MiB/);
});

test('recorded answers are labelled, a missing one is missing, and a partly known cost is a lower bound', async () => {
  const answers = [{ case: 'c0', arm: 'plain', costUsd: 0.02 }, { case: 'c0', arm: 'careful' }, {
    case: 'c1',
    arm: 'plain',
    costUsd: 0,
  }];
  const dir = sums(2, '', { generator: { type: 'recorded', file: 'a.jsonl' } }, {
    'a.jsonl': answers.map((line) => ({ ...line, answer: '1000' })),
  });
  const { code, stdout, stderr, report } = await study(dir);
  assert.deepEqual([code, report.rows.missing, report.usage.inputTokens], [4, 1, null]);
  assert.match(stdout, /recorded answers[^]*at least \$0\.02 \(1 of 3 calls unknown\)/);
  assert.match(stderr, /no answer for 1 planned row/);
});

test('recorded answers may be grouped by condition, with a loop as one of them', async () => {
  const arms = [{ name: 'one-shot' }, { name: 'loop', from: 'one-shot', feedback: shell('echo \'{"ok": true}\'') }];
  const { report } = await study(sums(2, '', { arms, generator: { type: 'recorded', file: 'a.json' } }, {
    'a.json': {
      generator: 'some model',
      conditions: { 'one-shot': { c0: '1000', c1: '0' }, loop: { c0: '1000', c1: '1920' } },
    },
  }));
  assert.deepEqual([report.valid, report.arms[1].loop.fixed, report.arms[1].models, report.usage.calls], [true, 1, [
    'some model',
  ], 4]);
});
