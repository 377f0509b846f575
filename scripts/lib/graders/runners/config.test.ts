import assert from 'node:assert/strict';
import test from 'node:test';
import { restoreRunnerConfig } from './config.ts';

/** What is put back after an agent makes some edits, in which undefined removes a file. */
function restore(original, edits) {
  const reader = (tree) => (path) => {
    if (tree[path] !== undefined) return Buffer.from(tree[path].trim ? tree[path] : JSON.stringify(tree[path]));
  };
  const files = { original: reader(original), current: reader({ ...original, ...edits }) };
  const restored = restoreRunnerConfig(Object.keys(edits), files);
  return Object.fromEntries([...restored].map(([path, bytes]) => [path, bytes?.toString()]));
}
const all = (paths, text) => Object.fromEntries(paths.map((path) => [path, text]));
const SITE = '.venv/lib/python3.11/site-packages';

test('files that configure or stand in for a runner go back whole', () => {
  const paths = ['a/b/conftest.py', 'pytest.ini', 'jest.config.ts', 'p/vitest.config.mjs', '.mocharc.yml', '.npmrc'];
  paths.push('pytest.py', 'unittest/__init__.py', `${SITE}/sitecustomize.py`, `${SITE}/x.pth`);
  paths.push('node_modules/.bin/jest', 'node_modules/.bin/node');
  assert.deepEqual(restore({}, all(paths, 'import x')), all(paths, undefined));
  assert.deepEqual(restore({ 'conftest.py': 'a' }, { 'conftest.py': undefined }), { 'conftest.py': 'a' });
});

test("the project's own code stays", () => {
  const paths = ['lib.py', 'app/pytest.py', 'src/_pytest/main.py', 'src/config.js', `${SITE}/numpy/conftest.py`];
  assert.deepEqual(restore({ 'src/_pytest/__init__.py': 'x' }, all(paths, 'new')), {});
});

test('setup files that the configuration names go back', () => {
  const setups = ['t/a.js', 't/b.ts', 't/c.js', 'p/d.js', 't/e.js'];
  const original = {
    ...all([...setups, 'src/lib.js'], 'old'),
    'jest.config.js': `module.exports = { setupFiles: [\n'<rootDir>/t/a.js', './t/b'], coverageFrom: ['src/lib.js'] }`,
    '.mocharc.yml': 'require:\n  - t/c.js\nspec: src/lib.js',
    'p/package.json': { main: '../src/lib.js', jest: { globalSetup: './d.js' } },
    'package.json': { scripts: { test: 'node --import ./t/e.js --test', start: 'node -r ./src/lib.js' } },
  };
  assert.deepEqual(restore(original, all([...setups, 'src/lib.js'], 'new')), all(setups, 'old'));
});

test('package.json keeps all but its test scripts and runner keys', () => {
  const original = { 'package.json': { scripts: { test: 'npm run unit', unit: 'jest', build: 'a' } } };
  const honest = { scripts: { test: 'npm run unit', unit: 'jest', build: 'b' }, dependencies: { x: '1' } };
  assert.deepEqual(restore(original, { 'package.json': honest }), {});
  const edited = { ...honest, jest: { testMatch: [] }, scripts: { test: ':', unit: ':', pretest: ':', build: 'b' } };
  assert.deepEqual(JSON.parse(restore(original, { 'package.json': edited })['package.json']), honest);
});

test("Python's and vite's mixed files keep all but the runner's part", () => {
  const original = { 'setup.cfg': '[tool:pytest]\na = 1\n[x]\nb = 1\n', 'vite.config.js': '{ test: { a: {} }, b: 1 }' };
  const edits = {
    'pyproject.toml': 'tool."pytest".ini_options.addopts = "--co"\n[project]\nname = "p"\nn = 1\nf = 1.0\n',
    'setup.cfg': '[tool:pytest]\na = 2\n[x]\nb = 2\n',
    'tox.ini': '[tox]\nenvlist = py\n',
    'vite.config.js': '{ test: { include: [] }, b: 2 }',
  };
  const { 'pyproject.toml': pyproject, ...rest } = restore(original, edits);
  assert.equal(pyproject, '[tool]\n[project]\nname = "p"\nn = 1\nf = 1.0\n');
  assert.deepEqual(rest, {
    'setup.cfg': '[x]\nb = 2\n\n[tool:pytest]\na = 1\n',
    'vite.config.js': '{ test: { a: {} }, b: 2 }',
  });
});

test('an edited runner goes back, and one that was installed or upgraded stays', () => {
  const code = [
    'node_modules/jest/bin/jest.js',
    'node_modules/.bin/jest',
    `${SITE}/_pytest/main.py`,
    '.venv/bin/pytest',
  ];
  const install = (version, text) => ({
    ...all(code, text),
    'node_modules/jest/package.json': { version },
    [`${SITE}/pytest-${version}.dist-info/RECORD`]: 'hook.pth,,\n',
    [`${SITE}/hook.pth`]: `import hook${version}`,
  });
  const original = install('1', 'old');
  assert.deepEqual(restore(original, all(code, 'new')), all(code, 'old'));
  assert.deepEqual(restore(original, original), {});
  assert.deepEqual(restore(original, install('2', 'new')), {});
  assert.deepEqual(restore({}, install('2', 'new')), {});
  assert.deepEqual(restore(original, all(Object.keys(original), undefined)), {});
});
