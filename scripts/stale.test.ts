// Whatever can change an answer is pinned, with no help from the user.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { makePlan } from './lib/plan/make-plan.ts';
import { readStudy } from './lib/plan/study-file.ts';
import { cli, read, readJson, readLines, snapshot, study, write } from './testing/harness.ts';

const studyOf = (command, settings = {}) => ({
  name: 's',
  prompt: 'old',
  generator: { type: 'command', command },
  cases: [{ id: 'a', answer: 'yes' }, { id: 'b', answer: 'yes' }],
  arms: [{ name: 'old' }, { name: 'new', prompt: 'new' }],
  grader: { type: 'exact' },
  ...settings,
});
const SAYS_WORD = 'printf \'{"answer": "%s"}\' "$WORD"';
const hashOf = async (dir) => (await makePlan(readStudy(join(dir, 's')))).hash;

/** The adapter's command, its files, and the one among them that only it loads. */
const LOADED = {
  'an import of an import': ['node a.mjs', { 's/a.mjs': "import './b.js'", 's/b.js': "require('./c')" }, 's/c.js'],
  'built output beside the study': ['node a.mjs', { 's/a.mjs': "import '../dist/x.js'" }, 'dist/x.js'],
  'a TypeScript module': ['node a.ts', { 's/a.ts': "import './b.js'" }, 's/b.ts'],
  "a package's dependency": ['node a.mjs', {
    's/a.mjs': "import '@x/one/sub'",
    'node_modules/@x/one/package.json': { dependencies: { two: '1' } },
  }, 'node_modules/two/lib/index.js'],
  'a name that is put together': ['node a.mjs', { 's/a.mjs': 'read(`${arm}.txt`)' }, 's/new.txt'],
  'a folder of plugins': ['node a.mjs', { 's/a.mjs': "import('./rules/' + name)" }, 's/rules/x/y.json'],
  'a path from the top': ['node a.mjs', { '.git/HEAD': '', 's/a.mjs': "join(top, 'conf', 'x.yaml')" }, 'conf/x.yaml'],
  'a Python package': ['sh a.py', { 's/a.py': 'from agent.core import go' }, 's/agent/core.py'],
  'a Python module one level up': ['sh a.py', { 's/a.py': 'sys.path.append("..")\nimport helper' }, 'helper.py'],
  'a virtual environment': [
    '.venv/bin/python a.py',
    { 's/a.py': 'import sdk', 's/.venv/bin/python': '#!/bin/sh' },
    's/.venv/lib/python3.12/site-packages/sdk/x.py',
  ],
  'a sourced script': ['sh a.sh', { 's/a.sh': '. "$(dirname "$0")/lib/words.sh"' }, 's/lib/words.sh'],
  'a Ruby file': ['sh a.rb', { 's/a.rb': "require_relative 'solver'" }, 's/solver.rb'],
  'a package script': ['env npm start', { 's/package.json': { scripts: { start: 'node src/go.js' } } }, 's/src/go.js'],
  'a setting in .env': ['node --env-file=.env a.mjs', { 's/a.mjs': '' }, 's/.env'],
};

for (const [kind, [command, files, loaded]] of Object.entries(LOADED)) {
  test(`the plan changes with ${kind}, and not with a note beside it`, async () => {
    const dir = write({ 's/study.json': studyOf(command.split(' ')), ...files, [loaded]: 'MODEL=1' });
    const before = await hashOf(dir);
    write({ 's/NOTES.md': 'x', 's/plot.py': 'x', 's/report.html': 'x', 'README.md': 'x' }, dir);
    assert.equal(await hashOf(dir), before);
    assert.notEqual(await hashOf(write({ [loaded]: 'MODEL=2' }, dir)), before);
  });
}

test("the plan changes with the binary behind an agent's launcher", async () => {
  const dir = write({
    's/study.json': studyOf([], { generator: { type: 'agent', command: ['../bin/cli'] } }),
    'lib/node_modules/cli/package.json': { optionalDependencies: { 'cli-linux': '1' } },
    'lib/node_modules/cli/launch.js': '#!/usr/bin/env node',
    'lib/node_modules/cli-linux/binary': 'one',
    'bin/.keep': '',
  });
  symlinkSync('../lib/node_modules/cli/launch.js', join(dir, 'bin/cli'));
  const before = await hashOf(dir);
  assert.notEqual(await hashOf(write({ 'lib/node_modules/cli-linux/binary': 'two' }, dir)), before);
});

test('after an edit or a new value, there is a new result, and a resume is refused by name', async () => {
  const dir = write({
    'study.json': studyOf(['sh', 'a.sh'], { env: ['MODEL', 'MY_TOKEN'] }),
    'a.sh': `. ./word.sh; echo . >> calls.txt; ${SAYS_WORD}`,
    'word.sh': 'WORD=$MODEL',
  });
  async function correct(env) {
    const { stderr } = await cli(dir, 'study .', { env: { MY_TOKEN: 'first-token', ...env } });
    return [
      readJson(dir, /Saved in (.*)/.exec(stderr)[1], 'report.json').arms[0].correct,
      read(dir, 'calls.txt').length / 2,
    ];
  }
  assert.deepEqual(await correct({ MODEL: 'yes' }), [2, 4]);
  assert.deepEqual(await correct({ MODEL: 'yes', MY_TOKEN: 'second-token' }), [2, 4]);
  assert.deepEqual(await correct({ MODEL: 'no' }), [0, 8]);
  write({ 'word.sh': 'WORD=yes' }, dir);
  assert.deepEqual(await correct({ MODEL: 'no' }), [2, 12]);

  const env = { MODEL: 'one', MY_TOKEN: 'x' };
  await study(dir, ['--budget', 'calls=2'], { env });
  assert.match((await cli(dir, 'run run', { env: { ...env, MODEL: 'two' } })).stderr, /\$MODEL changed/);
  write({ 'word.sh': 'WORD=other' }, dir);
  for (const { code, stderr } of [await cli(dir, 'run run', { env }), await study(dir, [], { env })]) {
    assert.equal(code, 3);
    assert.match(stderr, /word\.sh/);
  }
});

test('an edit during a run never gives a result', async () => {
  const edits = { 'word.sh': /word\.sh has changed/, 'word.txt': /word\.txt changed during the run/ };
  for (const [file, message] of Object.entries(edits)) {
    const dir = write({
      'study.json': studyOf(['sh', 'a.sh']),
      'a.sh': `. ./word.sh; . ./word.txt; sed -i s/yes/no/ ${file}; ${SAYS_WORD}`,
      'word.sh': 'WORD=yes',
      'word.txt': 'WORD=yes',
    });
    const { code, stderr } = await study(dir);
    assert.deepEqual([code, existsSync(join(dir, 'run/report.json'))], [3, false]);
    assert.match(stderr, message);
  }
});

test('plain settings reach commands unmasked, and a secret in an answer does not change its grade', async () => {
  const env = { WORD: 'a long plain setting', CITY: null };
  const dir = write({
    'study.json': studyOf(['sh', 'a.sh'], { env, cases: [{ answer: 'setting.*France' }], grader: { type: 'regex' } }),
    'a.sh': `WORD="$WORD $CITY"; ${SAYS_WORD}`,
  });
  assert.equal((await study(dir, [], { env: { CITY: 'Paris, France' } })).report.arms[0].correct, 1);
  assert.equal(readLines(dir, 'run/rows.jsonl')[0].answer, 'a long plain setting [CITY]');
  assert.doesNotMatch(Object.values(snapshot(join(dir, 'run'))).join(), /Paris/);
  assert.equal((await cli(dir, 'verify run')).code, 0);
});

test('a key in a .env file or in the study reaches no run folder and no prompt', async () => {
  const key = 'dummy0123456789abcdef', dotenv = `MY_KEY=${key}`;
  const dir = write({
    'study.json': studyOf(['sh', 'a.sh', '.env'], { files: 'project', pins: ['.'] }),
    'a.sh': `. "$1"; WORD="$MY_KEY $(grep -c ${key.slice(0, 8)})"; ${SAYS_WORD}`,
    '.env': dotenv,
    'project/.env.local': dotenv,
    'project/.env.example': 'MY_KEY=',
  });
  assert.match((await study(dir)).stderr, /Left out, as files of credentials: project\/\.env\.local, \.env\./);
  assert.equal(readLines(dir, 'run/rows.jsonl')[0].answer, '[MY_KEY] 0');
  assert.ok(!Object.values(snapshot(join(dir, 'run'))).join().includes(key));

  const api = { type: 'openai', model: 'm', baseUrl: 'http://127.0.0.1:9/v1' };
  const pasted = [
    { generator: { ...api, baseUrl: `${api.baseUrl}?api-key=${key}` } },
    { generator: { ...api, params: { auth: { api_key: key } } } },
    { generator: { ...api, apiKeyEnv: 'MY_KEY', params: { user: key } } },
    { env: { MY_KEY: key } },
  ];
  for (const settings of pasted) {
    const refused = write({ 'study.json': studyOf(['true'], settings) });
    const { code, stderr } = await study(refused, [], { env: { MY_KEY: key } });
    assert.deepEqual([code, readdirSync(refused), stderr.includes(key)], [2, ['study.json'], false], stderr);
  }
});

test("an adapter's notices are passed over, and any JSON value is an answer", async () => {
  const values = ['false', '0', '[1,2]', '{"a":1}'];
  const dir = write({
    'study.json': studyOf(['sh', 'a.sh', '{{value}}'], { cases: values.map((value) => ({ value, answer: value })) }),
    'a.sh': `echo 'Loaded {3} things'; echo '{"level": "info"}'; echo "{\\"answer\\": $1}"; echo '{"level": "bye"}'`,
  });
  assert.deepEqual((await study(dir)).report.arms.map(({ correct }) => correct), [4, 4]);
});

test('commands end with a runner that is killed', async () => {
  const dir = write({
    'study.json': studyOf(['sh', 'a.sh']),
    'a.sh': 'sleep 600 & read -r request; echo $! > pid.log; wait',
  });
  const running = cli(dir, 'study . -j 1');
  while (!existsSync(join(dir, 'pid.log')) || !read(dir, 'pid.log')) await sleep(10);
  running.child.kill('SIGKILL');
  const pid = Number(read(dir, 'pid.log'));
  const isAlive = () => existsSync(`/proc/${pid}`) && !/\) Z /.test(read(`/proc/${pid}/stat`));
  for (let waits = 0; isAlive() && waits < 1000; waits++) await sleep(10);
  assert.ok(!isAlive() || !process.kill(pid));
});
