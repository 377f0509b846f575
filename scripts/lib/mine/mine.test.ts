import assert from 'node:assert/strict';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import { read } from '../../testing/harness.ts';
import { git, repository } from '../../testing/repository.ts';
import { scratchDir } from '../host/scratch.ts';
import { mine } from './mine.ts';

const linesOf = (...path) => read(...path).split('\n').filter(Boolean).map((line) => JSON.parse(line));

const start = (files = {}) => ({ message: 'Start', files: { 'a.js': 'start', ...files } });
const filesOf = (n) => ({ [`src/m${n}.js`]: `value = ${n}`, [`test/t${n}.js`]: `check(${n})` });
const fix = (n, more = {}) => ({ message: `Round totals down ${n}`, files: filesOf(n), ...more });
const KEPT = { kept: true, failingBefore: ['a'], passingAfter: 1, flaky: [] };
const numberOf = ({ task }) => Number(/\d+$/.exec(task));
const eightFixes = repository([start(), ...[1, 2, 3, 4, 5, 6, 7, 8].map((n) => fix(n))]);

async function run(repo, { out = scratchDir(), trial = () => KEPT, ...options } = {}) {
  const tried = [], said = [];
  const result = await mine({
    repo,
    out,
    test: 'node --test',
    count: 20,
    jobs: 1,
    generator: { type: 'agent', preset: 'codex' },
    signal: new AbortController().signal,
    say: (text) => said.push(text),
    tryTask: async (_, kase) => {
      tried.push(numberOf(kase));
      return await trial(kase);
    },
    ...options,
  });
  const dropped = linesOf(out, 'mined.jsonl').filter((line) => line.dropped);
  const reasons = Object.fromEntries(dropped.map(({ subject, dropped }) => [subject, dropped]));
  const study = parse(read(out, 'study.yaml'));
  return { ...result, out, tried, said: said.join('\n'), reasons, study, cases: linesOf(out, 'cases.jsonl') };
}

test('writes a study, with every test file that changed and a starter guide', async () => {
  const odd = 'test/:ü "x"*\n.js';
  const repo = repository([
    start({ 'test/old.js': 'check(0)' }),
    fix(1, { files: { 'a.js': 'fixed', 'test/old.js': null, [odd]: 'check(0)', 'README.md': 'a' } }),
  ]);
  const { cases, study, out, said } = await run(repo, { setup: 'npm ci' });
  const [head, parent] = git(repo, ['rev-list', 'HEAD']).split('\n');
  assert.deepEqual(cases, [{
    id: head.slice(0, 10),
    task: 'Round totals down 1',
    commit: parent,
    checks: { git: head, paths: [odd, 'test/old.js'] },
    reference: { git: head },
  }]);
  assert.equal(git(join(out, study.repo), ['rev-parse', 'HEAD']), head);
  assert.deepEqual([study.setup, study.grader], ['npm ci', { type: 'tests', command: ['node', '--test'] }]);
  assert.match(read(out, study.arms[1].files['CLAUDE.md']), /npm ci[^]*node --test/);
  assert.match(said, /starter guide[^]*Kept 1 task[^]*History holds no more/);
});

test('says why each commit is dropped', async () => {
  const commits = [
    [start({ 'test/a.js': 'f("a")' }), /no parent/],
    [{ message: 'Run the formatter', files: { 'a.js': ' start;', 'test/a.js': "f( 'a' );" } }, /only moves/],
    [{ message: 'Move', files: { 'a.js': null, 'b.js': ' start;', 'test/a.js': 'g()' } }, /only moves/],
    [{ message: 'Docs', files: { 'README.md': 'a', 'test/b.js': 'b' } }, /no code/],
    [{ message: 'Untested', files: { 'b.js': 'b' } }, /no tests/],
    [fix(1, { author: 'dependabot[bot]' }), /bot/],
    [fix(2, { message: 'fix tests' }), /too little/],
    [fix(3, { files: { ...filesOf(3), 'c.js': 'c\n'.repeat(600) } }), /too large/],
    [fix(4), /same change/],
    [fix(5, { message: 'Revert "Round totals down 4"', files: { 'src/m4.js': null, 'test/t4.js': null } }), /revert/],
  ];
  const repo = repository([...commits.map(([commit]) => commit), fix(6, { files: filesOf(4) })]);
  const { reasons, tried } = await run(repo);
  for (const [{ message }, reason] of commits) assert.match(reasons[message], reason);
  assert.deepEqual(tried, [6]);
});

test('a pull request is one task, and a merge of the main line is taken apart', async () => {
  const { cases } = await run(repository([
    start(),
    fix(1),
    fix(2, { message: 'wip' }),
    {
      message: 'Merge pull request #7 from a/b\n\nKeep cents',
      parents: [1, 3],
      files: { ...filesOf(1), ...filesOf(2) },
    },
    fix(3),
    fix(4),
    { message: "Merge branch 'main' of remote", parents: [4, 6], files: { ...filesOf(3), ...filesOf(4) } },
  ]));
  const tasks = cases.map(({ task }) => task);
  assert.deepEqual(tasks, ['Round totals down 4', 'Round totals down 3', 'Keep cents\n\nRound totals down 1']);
  assert.deepEqual(cases[2].checks.paths, ['test/t1.js', 'test/t2.js']);
});

test('flags a name that only the fix and its tests hold, and tries such a task last', async () => {
  const files = {
    'src/money.js': 'let local = maxCents + givenName + oldName + privateName',
    'test/a.js': "let local = require('../src/money')({ maxCents, givenName, oldName, testName })",
  };
  const repo = repository([start({ 'z.js': 'oldName' }), fix(1), { message: 'Limit totals by givenName 2', files }]);
  const { cases, tried } = await run(repo);
  assert.deepEqual(tried, [1, 2]);
  assert.deepEqual([cases[0].stratum, cases[0].unstatedNames], ['unstated-names', 'maxCents, money']);
});

test('reads bare and shallow clones, subfolders, and a history of several pages', async () => {
  const clone = scratchDir();
  git(clone, ['clone', '-q', '--bare', '--depth=2', `file://${eightFixes}`, '.']);
  assert.deepEqual((await run(clone)).tried, [8]);

  const empty = Array.from({ length: 450 }, () => ({ message: 'Nothing' }));
  const repo = repository([start(), fix(1, { files: { 'p/a.js': 'a', 'p/a.test.js': 'b' } }), fix(2), ...empty]);
  mkdirSync(join(repo, 'p'));
  const { tried, dropped } = await run(join(repo, 'p'));
  assert.deepEqual([tried, dropped], [[1], 452]);
});

test('the arms differ by every guide, whether linked, imported, nested or since removed', async () => {
  for (const pointer of [{ target: 'AGENTS.md' }, '@AGENTS.md\n']) {
    const guides = { 'AGENTS.md': 'Be brief.', 'CLAUDE.md': pointer, 'p/AGENTS.md': 'Be kind.', 'q/CLAUDE.md': null };
    const repo = repository([start({ 'q/CLAUDE.md': 'Be old.' }), fix(1), { message: 'Guides', files: guides }]);
    const { study: { arms: [without, given] }, out } = await run(repo);
    const paths = ['AGENTS.md', 'CLAUDE.md', 'p/AGENTS.md', 'p/CLAUDE.md', 'q/CLAUDE.md'];
    assert.deepEqual(without.files, Object.fromEntries(paths.map((path) => [path, null])));
    const texts = paths.map((path) => given.files[path] && read(out, given.files[path]).trim());
    assert.deepEqual(texts, ['Be brief.', 'Be brief.', 'Be kind.', 'Be kind.', null]);
  }
});

test('the result does not depend on jobs', async () => {
  async function trial(kase) {
    await sleep(numberOf(kase) === 8 ? 150 : 0);
    return numberOf(kase) === 7 ? { kept: false, reason: 'passes before the fix' } : KEPT;
  }
  const one = await run(eightFixes, { count: 3, trial }), four = await run(eightFixes, { count: 3, jobs: 4, trial });
  assert.deepEqual(one.tried, [8, 7, 6, 5]);
  assert.deepEqual([four.tried, four.cases], [one.tried, one.cases]);
});

test('goes on after an interruption or a kill, and tries no finished commit twice', async () => {
  const stop = new AbortController();
  function trial(kase) {
    if (numberOf(kase) === 6) stop.abort();
    return numberOf(kase) === 8 ? KEPT : { kept: false, reason: 'fails after the fix' };
  }
  const { out, isComplete, kept } = await run(eightFixes, { signal: stop.signal, trial });
  assert.deepEqual([isComplete, kept], [false, 1]);
  appendFileSync(join(out, 'mined.jsonl'), '{"type":"comm');
  const { tried, cases } = await run(eightFixes, { out, count: 2 });
  assert.deepEqual([tried, cases.map(numberOf)], [[6], [8, 6]]);
});

test("keeps the user's edits, also when a new command starts afresh", async () => {
  const { out, cases } = await run(eightFixes, { count: 3 });
  const own = [{ ...cases[0], task: 'Mended 80' }, cases[2], { id: 'own', task: 'Added 90' }];
  writeFileSync(join(out, 'cases.jsonl'), own.map((kase) => JSON.stringify(kase)).join('\n'));
  for (const name of ['study.yaml', 'guide/AGENTS.md']) appendFileSync(join(out, name), '# edited\n');

  assert.deepEqual((await run(eightFixes, { out, count: 4 })).cases.map(numberOf), [80, 6, 5, 90]);
  const afresh = await run(eightFixes, { out, count: 2, test: 'other' });
  assert.deepEqual([afresh.tried, afresh.cases.map(numberOf)], [[8, 7], [80, 90]]);
  assert.match(afresh.said, /has your edits/);
  for (const name of ['study.yaml', 'guide/AGENTS.md']) assert.match(read(out, name), /# edited/);
});

test('stops early when nothing can be set up, and tries those commits again', async () => {
  const out = scratchDir();
  let trials = 0;
  const trial = (kase) => ({ kept: false, isSetupFault: ++trials > 0, reason: `no npm at ${numberOf(kase)}` });
  await assert.rejects(run(eightFixes, { out, trial, jobs: 8 }), /first 5 commits tried: no npm at 8\nMake --setup/);
  assert.equal(trials, 5);
  assert.deepEqual((await run(eightFixes, { out, count: 1 })).tried, [8]);
});

test('refuses a folder that holds something else, and a repository with no history', async () => {
  await assert.rejects(run(eightFixes, { out: eightFixes }), /which mine did not write/);
  const { out } = await run(repository([start({ other: 'a' })]));
  await assert.rejects(run(eightFixes, { out }), /another repository/);
  await assert.rejects(run(repository([])), /has no commits/);
  await assert.rejects(run(join(scratchDir(), 'absent')), /no such folder/);
});
