// The Chromium engine: one browser, and a newly loaded page for every job.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Browser, CDPSession, Page } from 'playwright-core';
import which from 'which';
import { badInput, messageOf } from '../errors.ts';
import { type Engine, EXCEEDED, type Job, type Result, type Setup } from './protocol.ts';

const ORIGIN = 'https://page.invalid';
const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'];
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

type Tab = { page: Page; session: CDPSession; crashed: Promise<Result> };

export async function launchChromium(): Promise<Browser> {
  const { chromium } = await import('playwright-core').catch(() => {
    throw badInput('engine: chromium needs playwright-core; run `npm install playwright-core`');
  });
  const executablePath = NAMES.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw badInput(`engine: chromium found none of ${NAMES.join(', ')} on PATH; install one`);
  // Chromium's own sandbox refuses to start as root.
  return chromium.launch({ executablePath, args: FLAGS, chromiumSandbox: process.getuid?.() !== 0 }).catch((error) => {
    throw badInput(`${executablePath} did not start: ${messageOf(error)}`);
  });
}

async function openTab(browser: Browser): Promise<Tab> {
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
  const page = await context.newPage();
  const crashed = new Promise<Result>((resolve) => page.once('crash', () => resolve(EXCEEDED)));
  return { page, session: await context.newCDPSession(page), crashed };
}

/** Resolves when the page passes a limit. It counts processor time, so that a busy machine changes no verdict. */
async function overrun(monitor: CDPSession, signal: AbortSignal): Promise<Result> {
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
  return EXCEEDED;
}

export async function openChromium(setup: Setup, assets: string): Promise<Engine> {
  const harness = await readFile(join(assets, 'browser.js'), 'utf8');
  const browser = await launchChromium();
  const monitor = await browser.newBrowserCDPSession();
  const inTurn = pLimit(1);
  let tab: Tab | undefined;

  async function evaluate(current: Tab, job: Job): Promise<Result> {
    const expression = `(() => { 'use strict'; name = ''; sessionStorage.clear(); ${harness}
      return harness.main(${JSON.stringify(setup)}, ${JSON.stringify(job)}); })()`;
    const { result, exceptionDetails } = await current.session.send('Runtime.evaluate', {
      expression,
      awaitPromise: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    // Leaving the page is part of the job: the answer's unload handlers and endless tasks show up here.
    await load(current);
    return JSON.parse(result.value);
  }

  async function load({ page, session }: Tab): Promise<void> {
    await page.goto(`${ORIGIN}/`, { timeout: WALL_MS });
    await session.send('Storage.clearDataForOrigin', { origin: ORIGIN, storageTypes: 'all' });
    await session.send('Page.resetNavigationHistory');
  }

  async function run(job: Job): Promise<Result> {
    const isFresh = !tab;
    if (!tab) await load(tab = await openTab(browser));
    const done = new AbortController();
    const result = await Promise.race([evaluate(tab, job), tab.crashed, overrun(monitor, done.signal)])
      .catch((error): Result => {
        if (!browser.isConnected()) throw error;
        return EXCEEDED;
      }).finally(() => done.abort());
    if (!result.exceeded) return result;
    await tab.page.context().close();
    tab = undefined;
    // A tab's memory grows over hundreds of pages, so only a fresh one shows that the job is to blame.
    return isFresh ? result : run(job);
  }

  return { run: (job) => inTurn(run, job), close: () => browser.close() };
}
