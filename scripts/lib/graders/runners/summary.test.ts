import assert from 'node:assert/strict';
import test from 'node:test';
import { missingRunner, readSummary } from './summary.ts';

test('closing summaries give passed, failed and skipped', () => {
  const summaries = [
    ['ℹ tests 7\nℹ pass 3\nℹ fail 1\nℹ cancelled 1\nℹ skipped 1\nℹ todo 1', 3, 2, 2],
    ['=== 1 failed, 2 passed, 1 xfailed, 3 warnings, 1 error in 61.02s (0:01:01) ===', 2, 2, 1],
    ['no tests ran in 0.01s', 0, 0, 0],
    ['2 deselected in 0.01s', 0, 0, 0],
    ['Ran 5 tests in 0.1s\n\nFAILED (failures=1, skipped=1, expected failures=1)', 2, 1, 2],
    ['Ran 0 tests in 0.000s\n\nOK', 0, 0, 0],
    ['Test Suites: 2 failed, 2 total\nTests:       1 failed, 1 todo, 4 passed, 6 total', 4, 1, 1],
    ['No tests found, exiting with code 0', 0, 0, 0],
    [' Test Files  1 passed (1)\n\x1b[2m      Tests \x1b[22m 2 passed | 1 skipped (3)', 2, 0, 1],
    ['No test files found, exiting with code 0', 0, 0, 0],
    ['  2 passing (3ms)\n  1 pending\n  1 failing', 2, 1, 1],
    ['=== RUN   TestA\n--- PASS: TestA (0.00s)\n--- SKIP: TestB (0.00s)\nPASS\nok  \tm\t0.1s', 1, 0, 1],
    ['ok  \tm/a\t0.1s\nFAIL\tm/b [build failed]', 1, 1, 0],
    ['?   \tm\t[no test files]\nok  \tm/a\t0.1s [no tests to run]', 0, 0, 0],
    ['test result: ok. 2 passed; 0 failed; 1 ignored; 0 measured\ntest result: FAILED. 1 passed; 1 failed', 3, 1, 1],
    ['1..1\nok 1 - a # SKIP', 0, 0, 1],
  ];
  for (const [text, passed, failed, skipped] of summaries) {
    assert.deepEqual(readSummary(`${text}\n`), { passed, failed, skipped }, text);
  }
  for (const text of ['', 'all good', '3 files built in 2s']) assert.equal(readSummary(text), undefined);
});

test('a missing runner is named, and a missing part of the project is not', () => {
  const outputs = [
    ['python3 -m pytest', '/usr/bin/python3: No module named pytest', 'pytest'],
    ['npm test', 'sh: 1: vitest: not found', 'vitest'],
    ['bash t.sh', 't.sh: line 2: pytest: command not found', 'pytest'],
    ['env A=1 pytest', 'env: ‘pytest’: No such file or directory', 'pytest'],
    ['pytest', 'pyenv: pytest: command not found', 'pytest'],
    ['python -m pytest', "pyenv: version `3.9' is not installed (set by .python-version)", 'pytest'],
    ['npx jest', 'npm error npx canceled due to missing packages and no YES option: ["jest@30.0.0"]', 'jest'],
    ['npx jest', 'npm error request to https://registry.example/jest failed, reason: offline', 'jest'],
    ['node node_modules/.bin/jest', "Error: Cannot find module '/w/node_modules/.bin/jest'", 'jest'],
    ['python -m pytest', "ModuleNotFoundError: No module named 'lib'", undefined],
    ['python -m unittest', "ModuleNotFoundError: No module named 'pytest'", undefined],
    ['python -m app', '/usr/bin/python: No module named app', undefined],
    ['sh t.sh', 't.sh: 1: ./app: not found', undefined],
    ['node t.js', "Error: Cannot find module './lib'", undefined],
  ];
  for (const [command, output, runner] of outputs) {
    assert.equal(missingRunner(command.split(' '), output), runner, output);
  }
});
