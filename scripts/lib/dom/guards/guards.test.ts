// The model alone must decline whatever QuickJS and V8 may do differently, and still grade what they do alike.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { openDom } from '../mod.ts';

const dom = await openDom({ language: 'javascript', engine: 'linkedom', withoutBrowser: true });
after(dom.close);

const task = { html: '<p id="out"></p>', reference: 'out.append("done")', scenarios: [{ steps: [] }] };
const judge = (code) => dom.judge(task, `${code}\n;out.append("done")`);
const RECURSE = 'const f = (n) => n && 1 + f(n - 1);';

const DECLINED = {
  'time, stack or memory': [
    `${RECURSE} f(5000)`,
    `${RECURSE} try { f(5000) } catch {}`,
    'function f() { try { f() } catch {} } f()',
    `${RECURSE} (() => { try { f(5000) } finally { return } })()`,
    `${RECURSE} Promise.resolve(5000).then(f).catch(() => {})`,
    `${RECURSE} Function('try { f(5000) } catch {}')()`,
    'let n = 0; addEventListener("x", () => ++n < 400 && dispatchEvent(new Event("x"))); dispatchEvent(new Event("x"))',
    `${RECURSE} new Promise((resolve) => { resolve(); f(5000) })`,
    'try { "x".repeat(2e8) } catch {}',
  ],
  'message of a built-in error': [
    'try { null.x } catch (e) { e.message }',
    'try { nope } catch ({ message }) {}',
    'try { JSON.parse("{") } catch (e) { `${e}` }',
    'try { Object.keys(null) } catch (e) { e.message }',
    '(async () => null.x)().catch((e) => e.message)',
    'Promise.allSettled([(async () => null.x)()]).then(([{ reason }]) => reason.message)',
  ],
  'stack of an error': ['new Error().stack', 'class Mine extends TypeError {} new Mine().stack'],
  'built-in (Range|Syntax)Error': ['try { Math.max(...Array(70000)) } catch {}', 'try { RegExp("(") } catch {}'],
  'inconsistent': [
    '[2, 1].sort((a, b) => a > b)',
    '[{ k: 1 }, { k: 1 }].toSorted((a, b) => a.k > b.k ? 1 : -1)',
    '[0, 1, 2].sort((a, b) => [0, 1, -1][(a - b + 3) % 3])',
  ],
  'side effects': ['let calls = 0; [3, 1, 2].sort((a, b) => (calls++, a - b)); out.title = calls'],
  'power|\\*\\*=': ['1.05 ** 10', 'Math.pow(2, 0.5)', '(10) /* ** */ ** (30)', 'let n = 2; n **= 2'],
  'Math\\.|Number\\.': ['Math.sin(1)', 'Math.log(2)', '0.1.toString(36)', '1e3.toLocaleString()'],
  'date|Date\\.': ['new Date("1 May 2020")', 'new Date(["2020-1-1"])', 'Date.parse("2023-02-30")', 'Date()'],
  'String\\.|Intl': ['"a".localeCompare("b")', '"i".toLocaleUpperCase("tr")', 'new Intl.Collator()'],
  'regular expression': ['/\\p{L}/u', '/[a&&b]/v', 'RegExp("(?i:a)")', '/(?<a>x)|(?<a>y)/'],
  'Function|eval': ['`${() => 1}`', '(function f() { f.caller })()', 'eval("1")', '(async () => {}).constructor("")'],
  'structuredClone|Uint8Array|captureStackTrace': [
    'structuredClone(1)',
    'new Uint8Array(1)',
    'Error.captureStackTrace',
  ],
  'keys|getOwnPropertyNames': ['for (const key in out);', 'Object.keys(window)', 'Object.getOwnPropertyNames(Math)'],
  'offsetWidth': ['try { out.offsetWidth } catch {}'],
  'reserved': ['typeof \\u005f_guards'],
  'depends on CSS': ['out.setAttribute("style", "colour: red")'],
};

for (const [reason, answers] of Object.entries(DECLINED)) {
  test(`declines: ${reason}`, async () => {
    for (const answer of answers) {
      const { outcome, detail, engine } = await judge(answer);
      assert.deepEqual([outcome, engine], ['ungradable', 'linkedom'], answer);
      assert.match(detail, new RegExp(`(${reason}).*npm install playwright-core`), answer);
    }
  });
}

test('rewritten code that is the same on both engines is graded', async () => {
  const holds = [
    '2 ** 3 ** 2 === 512 && (2 ** 3) ** 2 === 64 && (() => { return(-2)**2 })() === 4 && 2n ** 64n > 0',
    '(() => { try { throw new Error("mine") } catch (e) { return e.message } finally {} })() === "mine"',
    '(() => { try { null.x } catch (e) { console.error(e.message, e.stack); return e instanceof TypeError } })()',
    '(() => { let keys = ""; for (const key in 0, { a: 1, b: 2 }) keys += key; return keys })() === "ab"',
    '[3, 1, 3, 2].sort((a, b) => a > b ? 1 : -1).join() === "1,2,3,3"',
    'new Date("2024-02-29").getDay() === 4',
    'typeof SuppressedError === "function" && typeof InternalError === "undefined"',
  ];
  for (const claim of holds) assert.equal((await judge(`if (!(${claim})) throw 1`)).outcome, 'correct', claim);
  for (const error of ['null.x', 'nope()', 'JSON.parse("")']) {
    assert.equal((await judge(error)).outcome, 'wrong', error);
  }
});
