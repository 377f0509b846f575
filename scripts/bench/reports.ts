// Times `import` and `render` on large made-up runs. Build first: npm run build && npx tsx scripts/bench/reports.ts
import { spawnSync } from 'node:child_process';
import { openSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import process from 'node:process';
import { pathToFileURL } from 'node:url';
import { launchChromium } from '../lib/dom/chromium.ts';
import { scratchDir } from '../lib/trials/workspace.ts';
import { madeRun, numbered } from '../testing/made-run.ts';

const DIST = resolve(process.env.ARMSLENGTH_DIST ?? 'dist');
const REPORT_USE =
  'data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))';

function measure(name: string, cwd: string, [command, ...args]: string[]): string {
  const out = join(cwd, 'out.html'), started = performance.now();
  const { stderr, status } = spawnSync(process.execPath, [
    '--import',
    REPORT_USE,
    join(DIST, `${command}.mjs`),
    ...args,
  ], {
    cwd,
    stdio: ['ignore', openSync(out, 'w'), 'pipe'],
  });
  if (status !== 0) throw new Error(String(stderr));
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(String(stderr).trim().split('\n').at(-1)!);
  const [seconds, cpu, size] = [
    (performance.now() - started) / 1e3,
    (userCPUTime + systemCPUTime) / 1e6,
    statSync(out).size / 1e6,
  ]
    .map((figure) => figure.toFixed(1));
  console.log(`${name}: ${seconds} s (${cpu} s of CPU), ${Math.round(maxRSS / 1024)} MiB, ${size} MB printed`);
  return out;
}

const answers = (length: number) => (kase: number, arm: number) => ({
  answer: `${kase} `.padEnd(length, 'word '),
  score: Number(kase % (5 + arm) > 0),
});
const HTML = ['render', 'run', '--format', 'html'];

const page = measure('HTML, 20,000 answers of 200 B', await madeRun(numbered(10_000), answers(200)), HTML);
const browser = await launchChromium(), tab = await browser.newPage();
await tab.goto(pathToFileURL(page).href);
console.log(
  '  in Chromium, ms to load and to filter:',
  await tab.evaluate(`(() => {
  const started = performance.now();
  document.querySelector('[value=Moved]').click();
  document.body.offsetHeight;
  return [performance.getEntriesByType('navigation')[0].loadEventStart, performance.now() - started].map(Math.round);
})()`),
);
await browser.close();

measure('HTML, 6,000 answers of 100 kB', await madeRun(numbered(3000), answers(100_000)), HTML);

const dir = scratchDir();
const lines = Array.from(
  { length: 1e6 },
  (_, at) => `c${Math.floor(at / 10)},arm${at % 2},${at % 5},${Number(at % 7 > 2)}\n`,
);
writeFileSync(join(dir, 'results.csv'), `case,arm,repeat,correct\n${lines.join('')}`);
measure('Import and grade a CSV of 1,000,000 rows', dir, ['import', 'results.csv', '-o', 'run']);
