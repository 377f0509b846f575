import assert from 'node:assert/strict';
import process from 'node:process';
import { after, describe, test } from 'node:test';
import { unless } from '../../testing/harness.ts';
import { openDom } from './mod.ts';
import { Scenarios } from './task.ts';

const click = { click: '#btn' };
const task = (html, reference, ...scenarios) => ({
  html: `<button id="btn">Go</button>${html}`,
  reference,
  scenarios: scenarios.length ? scenarios : [{ steps: [click] }],
});
const mark = task('<i id="a">a</i><i id="b">b</i><input id="in" value="x">', 'on click add .on to #a');

const NEAR_MISSES = {
  'the second click': [
    task('', 'on click toggle .active', { steps: [click, click] }),
    'on click add .active to me',
    /step 2 \(click #btn\): in body, expected <button id="btn">, got <button class="active" id="btn">/,
  ],
  'the false branch': [
    task('<p id="p" class="dirty"></p>', 'on click if #p matches .dirty add .warn end', { steps: [click] }, {
      html: '<button id="btn"></button><p id="p"></p>',
      steps: [click],
    }),
    'on click add .warn',
    /^scenario 2/,
  ],
  'a decoy': [
    {
      ...task('', 'on click add .selected to closest .card'),
      html: '<div class="card"><button id="btn"></button></div><div class="card"></div>',
    },
    'on click add .selected to .card',
    /got <div class="card selected">/,
  ],
  'too wide a target': [
    task('<div class="tab active"></div><div class="active"></div>', 'on click remove .active from .tab'),
    'on click remove .active from <div/>',
    /expected <div class="active">, got <div>/,
  ],
  'text between elements': [mark, `${mark.reference} then put 'junk' after me`, /got "junk"/],
  'order': [mark, `${mark.reference} then put #a after #b`, /got <i id="b">/],
  'a late effect': [mark, `${mark.reference} then wait 1s then remove #b`, /10 s after the last step/],
  'a very late effect': [mark, `${mark.reference} then wait 600s then remove #b`, /an hour after/],
  'an extra event': [
    { ...mark, scenarios: [{ steps: [{ dispatch: 'mouseenter', on: '#btn' }, click] }] },
    'on mouseenter or click add .on to #a',
    /step 1 \(dispatch mouseenter on #btn\)/,
  ],
  'form state': [{ ...mark, reference: `${mark.reference} then set #in.value to ''` }, mark.reference, /:value="x"/],
  'a runtime error': [mark, `${mark.reference} then call nope()`, /step 1.*nope/],
  'focus': [mark, `${mark.reference} then call #in.focus()`, /:focus/],
  'a submitted form': [
    task('<form><button id="go"></button></form>', 'on submit from <form/> halt the event then add .x', {
      steps: [{ click: '#go' }],
    }),
    'on submit from <form/> add .x',
    /a form is submitted/,
  ],
};

for (const engine of ['linkedom', 'chromium']) {
  const withoutBrowser = engine === 'linkedom';
  const inSoak = process.env.ARMSLENGTH_SOAK ? unless('chromium') : { skip: 'needs ARMSLENGTH_SOAK' };
  describe(engine, withoutBrowser ? {} : inSoak, () => {
    const opening = openDom({ language: 'hyperscript', engine, withoutBrowser });
    after(async () => (await opening).close());

    for (const [kind, [given, answer, detail]] of Object.entries(NEAR_MISSES)) {
      test(`catches ${kind}`, async () => {
        const verdict = await (await opening).judge(given, answer);
        assert.deepEqual([verdict.outcome, verdict.parsed], ['wrong', true]);
        assert.match(verdict.detail, detail);
      });
    }

    test('ignores order of classes, spelling of styles, boolean values and split text', async () => {
      const dom = await opening;
      const given = task(
        '<p id="p"></p>',
        "on click add .a .b then add @disabled then set *color to '#f00' then put 'xy' into #p",
      );
      const answer = "on click set @style to 'color:RGB(255,0,0)' then add .b .a then set @disabled to 'disabled' " +
        "then put 'x' at the end of #p then put 'y' at the end of #p";
      assert.deepEqual(await dom.judge(given, answer), { outcome: 'correct', parsed: true, effect: true, engine });
    });

    test('tells a rejected answer from one with no effect', async () => {
      const dom = await opening;
      for (
        const [answer, parsed] of [['on click add', false], ['add .on to #a', false], ['', false], [
          'on tap add .x',
          true,
        ]]
      ) {
        const { detail: _, ...verdict } = await dom.judge(mark, answer);
        assert.deepEqual(verdict, { outcome: 'wrong', parsed, effect: false, engine }, answer);
      }
    });

    test('check finds each kind of unusable task, and no answer to one is wrong', async () => {
      const dom = await opening;
      assert.deepEqual(await dom.check(mark), []);
      const faults = [
        [{ reference: 'on click add' }, /does not parse/],
        [{ reference: 'on click log 1', scenarios: [{ steps: [{ fill: '#in', value: 'y' }, click] }] }, /no effect/],
        [{ reference: 'on click call nope()' }, /fails.*nope/],
        [{ reference: 'on click put Math.random() into #a' }, /not deterministic/],
        [{ on: '#gone' }, /#gone matches nothing/],
        [{ scenarios: [{ steps: [click, { click: '#gone' }] }] }, /step 2.*#gone matches nothing/],
      ];
      for (const [change, problem] of faults) {
        assert.match((await dom.check({ ...mark, ...change })).join(), problem);
        assert.equal((await dom.judge({ ...mark, ...change }, 'on click add .x')).outcome, 'ungradable');
      }
    });

    test("runs a page's own inline script before the answer", async () => {
      const given = task('<script>function twice(n) { return 2 * n }</script>', 'on click put 42 into me');
      assert.equal((await (await opening).judge(given, 'on click put twice(21) into me')).outcome, 'correct');
    });

    test("loads the user's library first, under the pinned clock", async () => {
      const script = 'const year = () => new Date().getFullYear()';
      const dom = await openDom({
        language: 'javascript',
        engine,
        withoutBrowser,
        script,
        clock: '1999-05-01T00:00:00Z',
      });
      const verdict = await dom.judge(
        task('', 'btn.onclick = () => btn.append(1999)'),
        'btn.onclick = () => btn.append(year())',
      );
      await dom.close();
      assert.equal(verdict.outcome, 'correct');
    });
  });
}

test('steps are strict, and a wait may be text', () => {
  assert.deepEqual(Scenarios.parse([{ steps: [{ wait: '500' }] }]), [{ steps: [{ wait: 500 }] }]);
  for (const step of [{ wait: '' }, { wait: -1 }, { click: '#a', wait: 1 }, { press: 'a' }, { hover: '#a' }]) {
    assert.equal(Scenarios.safeParse([{ steps: [step] }]).success, false);
  }
});
