// linkedom must never show a page that Chromium would not. The everyday answers are model-written, one a line.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import process from 'node:process';
import { test } from 'node:test';
import { parse } from 'yaml';
import { unless } from '../../testing/harness.ts';
import { assetFolder } from './assets.ts';
import { openChromium } from './chromium.ts';
import { compareViews } from './compare.ts';
import { openDom } from './mod.ts';
import { openSandbox } from './sandbox.ts';
import { Scenarios } from './task.ts';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');
const linesOf = (path) => read(path).trim().split('\n');

const STEPS = [
  { click: '#btn' },
  { wait: 150 },
  { fill: '#user', value: 'carol' },
  { click: '#for' },
  { click: '#m' },
  { fill: '#pick', value: 'Ant' },
  { click: '#send' },
  { press: 'Enter', on: '#user' },
  { press: 'Control+k', on: '#box' },
  { press: 'Escape', on: '#box' },
  { click: '.del' },
  { dispatch: 'mouseenter', on: '#btn' },
  { click: '#btn' },
  { wait: 500 },
  { click: '#undo' },
];

/** Runs each job on both engines, and returns the features that made some of them ungradable. */
async function agree(language, jobs) {
  const assets = await assetFolder();
  const script = language === 'javascript'
    ? read('fixtures/helpers.js.txt')
    : readFileSync(`${assets}/hyperscript.js`, 'utf8');
  const setup = { language, script, clock: 1.7e12 };
  const engines = [openSandbox(setup, assets), await openChromium(setup, assets)];
  const [differing, ungradable] = [[], []];
  try {
    for (const given of jobs) {
      const job = { html: read('fixtures/page.html'), on: '#btn', seed: 1, steps: STEPS, ...given };
      const name = `${job.answer.slice(0, 150)} (seed ${job.seed})`;
      const [model, real] = await Promise.all(engines.map((engine) => engine.run(job)));
      assert.equal(real.exceeded ?? real.broken ?? model.exceeded, undefined, name);
      const found = model.views.map((view, at) => compareViews(real.views[at], view));
      const at = found.findIndex((difference) => difference?.sure);
      if (at >= 0) differing.push(`${name}\n  view ${at}: ${found[at].message}`);
      else if (model.unsupported) ungradable.push(model.unsupported);
      else if (model.error?.at !== real.error?.at || model.views.length !== real.views.length) {
        differing.push(`${name}\n  ${model.error?.message} against ${real.error?.message}`);
      }
    }
  } finally {
    await Promise.all(engines.map((engine) => engine.close()));
  }
  assert.equal(differing.join('\n'), '');
  return ungradable;
}

for (const [language, file] of [['javascript', 'everyday.js.txt'], ['hyperscript', 'everyday._hs.txt']]) {
  test(`everyday ${language} leaves the same page on both engines`, unless('chromium'), async (t) => {
    const answers = linesOf(`fixtures/${file}`);
    const ungradable = await agree(language, answers.map((answer) => ({ answer })));
    t.diagnostic(`${ungradable.length} of ${answers.length} ungradable: ${ungradable.join('; ')}`);
    assert.ok(ungradable.length <= answers.length / 10);
  });
}

test(
  'random operations on forms, focus and styles leave the same page on both engines',
  unless('chromium'),
  async (t) => {
    const operations = linesOf('fixtures/operations.js.txt').map((line) => `() => {${line}}`);
    const answer = read('fixtures/shuffle.js.txt').replace('OPERATIONS', () => `[${operations}]`);
    const steps = Array(20).fill({ dispatch: 'act', on: 'html' });
    const length = Number(process.env.DOM_SEEDS ?? 40);
    const ungradable = await agree(
      'javascript',
      Array.from({ length }, (_, index) => ({ answer, steps, seed: index + 1 })),
    );
    t.diagnostic(`${ungradable.length} of ${length} sequences stopped early as ungradable`);
    assert.ok(ungradable.length < length / 2);
  },
);

for (const [language, study] of [['hyperscript', 'ui'], ['javascript', 'ui-js']]) {
  test(`both engines agree on every reference and phrasing of corpus/${study}`, unless('chromium'), async (t) => {
    const cases = parse(read(`../../../corpus/${study}/cases.yaml`), { schema: 'failsafe' });
    const tasks = new Map(cases.map(({ id, html, reference, on, scenarios }) => [
      id,
      { html, reference, on, scenarios: Scenarios.parse(scenarios) },
    ]));
    const phrasings = linesOf(`../../../corpus/${study}/phrasings.jsonl`).map((line) => JSON.parse(line));
    const answers = [...cases.map(({ id, reference }) => ({ case: id, answer: reference })), ...phrasings];
    const [model, real] = await Promise.all(['linkedom', 'chromium'].map(async (engine) => {
      const dom = await openDom({ language, engine });
      const verdict = async ({ case: id, answer }) => {
        const { outcome, parsed, effect, detail } = await dom.judge(tasks.get(id), answer);
        return `${id}: ${answer}: ${outcome === 'ungradable' ? `UNGRADABLE ${detail}` : [outcome, parsed, effect]}`;
      };
      return Promise.all(answers.map(verdict)).finally(dom.close);
    }));
    t.diagnostic(`${cases.length} references and ${phrasings.length} phrasings`);
    assert.deepEqual(real.filter((line) => line.includes('UNGRADABLE')), []);
    assert.deepEqual(model.filter((line, index) => line !== real[index]), []);
  });
}
