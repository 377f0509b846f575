// The Chromium engine: one browser, and a newly loaded page for every job.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Browser, BrowserType, CDPSession, Page } from 'playwright-core';
import which from 'which';
import { badInput, incomplete, messageOf } from '../errors.ts';
import { type Engine, type Job, type JobResult, type PageSetup, unsupportedResult } from './protocol.ts';

const ORIGIN = 'https://page.invalid';
const NAMES = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'chrome',
  ...['Google Chrome', 'Chromium'].map((app) => `/Applications/${app}.app/Contents/MacOS/${app}`),
];
const POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; " +
  "form-action 'none'; sandbox allow-scripts allow-same-origin allow-forms";
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  // These two stop what bypasses request routing: sockets, prefetching and WebRTC.
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--js-flags=--max-old-space-size=256',
  // Otherwise each load of the page builds a new frame, which takes twice as long.
  '--disable-features=RenderDocument,BackForwardCache',
];
const CPU_SECONDS = 4;
const WALL_MS = 120_000;
const MAX_RESIDENT_KB = 600_000;
const ATTEMPTS = 3;
const EXCEEDED: JobResult = { snapshots: [], exceeded: true };

export const INSTALL_COMMAND = '`npm install playwright-core && npx playwright-core install chromium`';
export const NEEDS_CHROMIUM = `engine: chromium needs playwright-core and a browser; run ${INSTALL_COMMAND}`;

type Tab = { page: Page; session: CDPSession };
type Running = { browser: Browser; monitor: CDPSession; tab?: Tab };

/** A browser on PATH comes first, and then the one that playwright-core installs. */
async function findChromium(): Promise<{ launcher: BrowserType; executablePath: string } | undefined> {
  const playwright = await import('playwright-core').catch(() => undefined);
  if (!playwright) return;
  const candidates = [...NAMES, playwright.chromium.executablePath()];
  const executablePath = candidates.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  return executablePath ? { launcher: playwright.chromium, executablePath } : undefined;
}

export async function launchChromium(): Promise<Browser> {
  const found = await findChromium();
  if (!found) throw badInput(NEEDS_CHROMIUM);
  const { launcher, executablePath } = found;
  // Chromium's own sandbox refuses to start as root.
  const chromiumSandbox = process.getuid?.() !== 0;
  // Signals are left to the command, which finishes its records before it stops.
  const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
  return launcher.launch({ executablePath, args: FLAGS, chromiumSandbox, ...signals }).catch((error) => {
    throw badInput(`${executablePath} did not start: ${messageOf(error)}`);
  });
}

/** `source` runs in every page that the tab loads, so that a large engine script is sent and compiled once. */
async function openTab(browser: Browser, source: string): Promise<Tab> {
  const context = await browser.newContext({
    locale: 'en-US',
    timezoneId: 'UTC',
    offline: true,
    serviceWorkers: 'block',
    acceptDownloads: false,
  });
  await context.route('**', (route) =>
    route.request().url() === `${ORIGIN}/`
      ? route.fulfill({
        contentType: 'text/html',
        headers: { 'content-security-policy': POLICY },
        body: '<!doctype html>',
      })
      : route.abort('aborted'));
  await context.addInitScript(source);
  const page = await context.newPage();
  return { page, session: await context.newCDPSession(page) };
}

/** Resolves when the page passes a limit. It counts processor time, so that a busy machine changes no verdict. */
async function watchLimits(monitor: CDPSession, signal: AbortSignal): Promise<JobResult> {
  const first = new Map<number, number>();
  for (let waited = 0; waited < WALL_MS; waited += 200) {
    await sleep(200, undefined, { signal });
    for (const { type, id, cpuTime } of (await monitor.send('SystemInfo.getProcessInfo')).processInfo) {
      if (type !== 'renderer') continue;
      if (!first.has(id)) first.set(id, cpuTime);
      if (cpuTime - first.get(id)! > CPU_SECONDS) return EXCEEDED;
      // The heap limit leaves out buffers and DOM nodes. Only Linux has this file.
      const status = await readFile(`/proc/${id}/status`, 'utf8').catch(() => '');
      if (Number(/RssAnon:\s*(\d+)/.exec(status)?.[1]) > MAX_RESIDENT_KB) return EXCEEDED;
    }
  }
  throw new Error('the page stopped responding');
}

/** A page that fills its heap crashes. One that is killed from outside has done nothing wrong, so this rejects. */
function watchCrash(monitor: CDPSession, signal: AbortSignal): Promise<JobResult> {
  return new Promise((resolve, reject) => {
    function onCrash({ status }: { status: string }): void {
      if (status === 'crashed' || status === 'oom') resolve(EXCEEDED);
      else reject(new Error(`the page's process was ${status}`));
    }
    monitor.on('Target.targetCrashed', onCrash);
    signal.addEventListener('abort', () => monitor.off('Target.targetCrashed', onCrash));
  });
}

async function start(): Promise<Running> {
  const browser = await launchChromium();
  const monitor = await browser.newBrowserCDPSession();
  await monitor.send('Target.setDiscoverTargets', { discover: true });
  return { browser, monitor };
}

async function loadEmptyPage({ page, session }: Tab): Promise<void> {
  await page.goto(`${ORIGIN}/`, { timeout: WALL_MS });
  await Promise.all([
    session.send('Storage.clearDataForOrigin', { origin: ORIGIN, storageTypes: 'all' }),
    session.send('Page.resetNavigationHistory'),
  ]);
}

/** Throws a UserError if there is no Chromium that starts. */
export async function openChromium(setup: PageSetup, assets: string): Promise<Engine> {
  const harness = await readFile(join(assets, 'browser.js'), 'utf8');
  // An answer can reach this function neither in its own page, where it is deleted, nor in a frame that it makes.
  const source = `if (self === top) self.runJob = (job) => {
    'use strict'; delete self.runJob; name = ''; sessionStorage.clear(); ${harness}
    return harness.main(${JSON.stringify(setup)}, job);
  };`;
  const inTurn = pLimit(1);
  let running = await start();

  async function evaluate(tab: Tab, job: Job): Promise<JobResult> {
    const expression = `runJob(${JSON.stringify(job)})`;
    const { result, exceptionDetails } = await tab.session.send('Runtime.evaluate', { expression, awaitPromise: true });
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    // Leaving the page is part of the job: the answer's unload handlers and endless tasks show up here.
    await loadEmptyPage(tab);
    return JSON.parse(result.value);
  }

  async function attempt(job: Job): Promise<JobResult> {
    if (!running.tab) {
      running.tab = await openTab(running.browser, source);
      await loadEmptyPage(running.tab);
    }
    const { monitor, tab } = running;
    const done = new AbortController();
    const limits = [watchLimits(monitor, done.signal), watchCrash(monitor, done.signal)];
    return Promise.race([evaluate(tab, job), ...limits]).finally(() => done.abort());
  }

  async function run(job: Job): Promise<JobResult> {
    let timesExceeded = 0;
    let failure: unknown;
    for (let tries = 0; tries < ATTEMPTS; tries++) {
      if (!running.browser.isConnected()) running = await start();
      try {
        const result = await attempt(job);
        if (!result.exceeded) return result;
        timesExceeded++;
      } catch (error) {
        failure = error;
      }
      // A browser that has died has no tab left to close.
      await running.tab?.page.context().close().catch(() => {});
      running.tab = undefined;
      // A tab can crash by itself, and its memory grows over hundreds of pages. Only a repeat shows that the job is to blame.
      if (timesExceeded === 2) return EXCEEDED;
    }
    if (running.browser.isConnected()) return unsupportedResult('something that stops the page before the run ends');
    throw incomplete(`Chromium stopped ${ATTEMPTS} times in a row: ${messageOf(failure)}; run the command again`);
  }

  return { run: (job) => inTurn(run, job), close: () => inTurn(() => running.browser.close()) };
}
