// The HTML report, in a real browser.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { cli, soakOnly, study, unless, write } from '../../../testing/harness.ts';
import { madeRun, numbered } from '../../../testing/made-run.ts';
import { launchChromium } from '../../dom/chromium.ts';

const MARKUP =
  '</script></pre><!--<script>document.title="ran"</script><img src="x.png" onerror="document.title=1">&lt;"\'';

/** Opens a run's page. The test fails if the page logs, throws or asks for anything. */
async function open(t, dir, options = {}) {
  const { stdout, stderr } = await cli(dir, 'render run -f html');
  assert.equal(stderr, '');
  const url = pathToFileURL(join(write({ 'page.html': stdout }, dir), 'page.html')).href, noises = [];
  const browser = await launchChromium(), page = await browser.newPage(options);
  t.after(() => browser.close().then(() => assert.deepEqual(noises, [])));
  page.on('request', (request) => request.url() === url || noises.push(request.url()));
  for (const event of ['console', 'pageerror']) page.on(event, (noise) => noises.push(noise.text?.() ?? noise));
  await page.goto(url);
  return page;
}

const listed = (page) =>
  page.locator('#grid > details > summary .name').allInnerTexts().then((names) =>
    names.map((name) => name.split(' ')[0])
  );

test('markup stays text wherever it is put, on the first page and after it', unless('chromium'), async (t) => {
  const dir = await madeRun(numbered(30).map((id) => `${id} ${MARKUP}`), (_, arm, store) => ({
    answer: MARKUP,
    score: arm,
    evidence: [MARKUP],
    context: [{ id: MARKUP, command: [], exit: 0, output: store(MARKUP) }],
    transcript: store(JSON.stringify([{ kind: 'shell', name: MARKUP, input: MARKUP, output: MARKUP }])),
    changes: store(JSON.stringify([{ path: '<img src=y>', sha256: store(MARKUP) }])),
  }), ['old', MARKUP]);
  const page = await open(t, dir);
  await page.click('#more');
  for (const id of ['#case-1', '#case-30']) {
    assert.deepEqual(await page.locator(`${id} pre`).allTextContents(), Array(8).fill(MARKUP));
  }
  assert.equal(await page.textContent('.verdict h2'), `${MARKUP} is better than old.`);
  assert.deepEqual([await page.locator('img, script').count(), await page.title()], [1, 'made: armslength report']);
  assert.match(
    await page.getAttribute('meta[http-equiv]', 'content'),
    /^default-src 'none'; style-src 'sha256-\S+'; script-src 'sha256-\S+';/,
  );
});

test('20,000 rows can be filtered, searched and read by keyboard alone', soakOnly(unless('chromium')), async (t) => {
  const scores = { 9000: [0, 1], 9001: [0, 1], 9500: [1, 0] };
  const page = await open(
    t,
    await madeRun(numbered(10_000), (kase, arm) => ({ answer: `a${kase}`, score: scores[kase]?.[arm] ?? 1 })),
  );
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  assert.equal(await page.textContent('#shown'), 'Showing 25 of 10,000.');
  await page.focus('[name=kind]');
  await press('ArrowRight');
  assert.deepEqual(await listed(page), ['c9500', 'c9000', 'c9001']);
  await press('Tab', 'ArrowDown');
  assert.deepEqual(await listed(page), ['c9500', 'c9000']);
  await press('Tab', 'Tab', 'ArrowDown', 'Enter');
  assert.deepEqual(await page.locator('#grid pre:visible').allInnerTexts(), ['a9000', 'a9000']);

  await page.getByRole('link', { name: 'c9001' }).press('Enter');
  await page.waitForSelector('#case-9002[open] > summary:focus');
  await page.fill('[name=words]', 'C777');
  assert.deepEqual((await listed(page)).slice(0, 2), ['c777', 'c7770']);
  await page.fill('[name=words]', 'none');
  assert.equal(await page.textContent('#shown'), 'No case matches.');
});

test(
  'a loop shows its rounds and the DOM difference, and fits a dark phone',
  soakOnly(unless('chromium')),
  async (t) => {
    const reference = 'on click add .open to #menu';
    const dir = write({
      'cases.jsonl': [{
        id: 'menu',
        html: '<button id="btn"></button><ul id="menu"></ul>',
        reference,
        scenarios: [{ steps: [{ click: '#btn' }] }],
      }],
      'answers.jsonl': [
        { case: 'menu', arm: 'once', answer: 'on click add .open to (' },
        { case: 'menu', arm: 'loop', round: 1, answer: 'on click add .shut to #menu' },
      ],
      'study.json': {
        name: 'menu',
        cases: 'cases.jsonl',
        prompt: 'Open the menu in {{html}}',
        generator: { type: 'recorded', file: 'answers.jsonl' },
        grader: { type: 'dom', language: 'hyperscript' },
        arms: [{ name: 'once' }, { name: 'loop', from: 'once', maxRounds: 2, feedback: { type: 'hyperscript' } }],
      },
    });
    const { code, stderr } = await study(dir);
    assert.equal(code, 0, stderr);
    const page = await open(t, dir, { viewport: { width: 320, height: 640 }, colorScheme: 'dark' });
    await page.click('#case-1 > summary');
    assert.deepEqual(await page.locator('.detail mark').allInnerTexts(), ['open', 'shut']);
    assert.match(await page.innerText('#case-1 ol'), /Locked answer: rejected[^]*Revision 1: accepted/);
    assert.match(await page.innerText('#loop'), /1 still wrong/);
    assert.deepEqual(
      await page.evaluate(
        '[document.documentElement.scrollWidth, getComputedStyle(document.documentElement).backgroundColor]',
      ),
      [320, 'rgb(17, 20, 23)'],
    );
  },
);
