// Hidden from the agent, and laid over its workspace once it has stopped. A row is correct if this test runs and passes.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import process from 'node:process';
import { test } from 'node:test';

test('the entry is in changes/next.txt', () => {
  assert.ok(readFileSync('changes/next.txt', 'utf8').includes(process.argv[2]));
});
