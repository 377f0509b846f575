import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cli, read, ROOT, soakOnly, write } from './testing/harness.ts';

const toggle = {
  id: 't',
  html: '<button id="btn">Go</button>',
  reference: 'on click toggle .a',
  scenarios: [{ steps: [{ click: '#btn' }, { click: '#btn' }] }],
};
const bare = (cases, more) => ({ name: 'ui', cases, grader: { type: 'dom', language: 'hyperscript' }, ...more });

test('phrasings fall into bands, and a baseline fails on a change in either direction', soakOnly(), async () => {
  const bands = {
    'on click toggle .a on me': 'correct',
    'toggle .a': 'rejected',
    'on click add .a on item': 'warned-wrong',
    'on click add .a': 'silent-wrong',
    'on keyup toggle .a': 'silent-noop',
  };
  const dir = write({
    'study.json': bare([toggle]),
    'p.jsonl': Object.keys(bands).map((answer) => ({ case: 't', answer })),
  });
  const { stdout } = await cli(dir, 'probe . p.jsonl --baseline b.json --update');
  assert.deepEqual(
    JSON.parse(stdout).results,
    Object.entries(bands).map(([answer, band]) => ({ case: 't', answer, band })),
  );
  assert.equal((await cli(dir, 'probe . p.jsonl --baseline b.json')).code, 0);
  write(
    { 'b.json': read(dir, 'b.json').replace('"correct"', '"rejected"').replace('"silent-noop"', '"correct"') },
    dir,
  );
  const { code, stderr } = await cli(dir, 'probe . p.jsonl --baseline b.json');
  assert.deepEqual([code, /2 changes/.test(stderr)], [1, true]);
});

test(
  'check rejects a reference that does not parse, does nothing, varies or is in its prompt',
  soakOnly(),
  async () => {
    const references = {
      parse: 'on click toggle',
      noop: 'on keyup add .a',
      varies: 'on click put Math.random() into me',
      leak: 'on click add .told',
    };
    const cases = [toggle, ...Object.entries(references).map(([id, reference]) => ({ ...toggle, id, reference }))];
    const settings = {
      prompt: 'Write on click add .told',
      generator: { type: 'external' },
      arms: [{ name: 'a' }, { name: 'b' }],
    };
    const { code, stdout } = await cli(write({ 'study.json': bare(cases, settings) }), 'check .');
    assert.deepEqual([code, [...new Set(stdout.match(/(?<=^case ")\w+/gm))]], [1, Object.keys(references)]);
  },
);

for (const name of ['ui', 'ui-js']) {
  test(`corpus/${name} passes check and matches its baseline`, soakOnly(), async () => {
    for (
      const command of [
        `check corpus/${name}`,
        `probe corpus/${name} corpus/${name}/phrasings.jsonl --baseline corpus/${name}/baseline.json`,
      ]
    ) {
      const { code, stdout, stderr } = await cli(ROOT, command);
      assert.equal(code, 0, stdout + stderr);
    }
  });
}
