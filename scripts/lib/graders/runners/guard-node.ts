// The exit guard that every Node process of the checks loads first. It acts only in one that runs checks.

export const NODE_GUARD: string = String.raw`'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const settings = require('./guard.json');

const RUNNER = /node_modules\/(jest|jest-cli|vitest|mocha|ava|tape|uvu|jasmine|qunit)\//;
const TEST_FILE = /^(?!\.\.|.*node_modules\/)(.*\/)?((tests?|__tests__)[/.]|[^/]+\.(test|spec)\.)/;
const changed = new Set(settings.changed), hidden = new Set(settings.hidden);
const workspace = realPath(settings.workspace);
const { reallyExit } = process;

function realPath(file) {
  try {
    return fs.realpathSync(file.startsWith('file:') ? fileURLToPath(file) : file);
  } catch {
    return file;
  }
}

const inWorkspace = (file) => path.isAbsolute(realPath(file)) ? path.relative(workspace, realPath(file)) : '';
const isCheck = (file) => hidden.has(file) || (TEST_FILE.test(file) && !changed.has(file));
const isSuccess = (code) => Number(code ?? 0) % 256 === 0;

// The agent's file that the current call comes from, unless a check is nearer to the call.
function culprit() {
  const { prepareStackTrace, stackTraceLimit } = Error, holder = {};
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames, stackTraceLimit: 100 });
  Error.captureStackTrace(holder);
  const frames = Array.isArray(holder.stack) ? holder.stack : [];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const files = frames.map((frame) => inWorkspace(frame.getFileName() ?? ''));
  const nearest = files.find((file) => changed.has(file) || isCheck(file));
  return changed.has(nearest) ? nearest : undefined;
}

function fail(file) {
  fs.writeSync(2, [settings.prefix, file, settings.complaint].join(' ') + '\n');
  reallyExit.call(process, 1);
}

function guard() {
  const owners = new WeakMap(), { emit, setUncaughtExceptionCaptureCallback } = process;
  const ownerOf = (listener) => owners.get(listener.listener ?? listener);
  let swallower, isExiting = false;

  for (const name of ['exit', 'reallyExit']) {
    const original = process[name];
    process[name] = function (...args) {
      const file = isSuccess(args[0] ?? process.exitCode) && culprit();
      // A handler may confirm a success, but those after it must still run.
      if (file && isExiting && isSuccess(process.exitCode)) return;
      if (file) fail(file);
      return original.apply(process, args);
    };
  }

  process.on('newListener', (event, listener) => {
    if (/^(exit|beforeExit|uncaughtException|unhandledRejection)$/.test(String(event))) owners.set(listener, culprit());
  });

  process.setUncaughtExceptionCaptureCallback = (callback) => {
    const file = callback && culprit();
    setUncaughtExceptionCaptureCallback(!file ? callback : (error) => {
      swallower = file;
      callback(error);
    });
  };

  process.emit = function (event, ...args) {
    const listeners = process.rawListeners(event);
    // The agent's code may handle its own stray rejections, which have no check in their stack.
    const stack = event === 'unhandledRejection' ? String(args[0]?.stack) : '';
    const isFailure = event === 'uncaughtException' || settings.hidden.some((file) => stack.includes(file));
    if (isFailure && listeners.length > 0 && listeners.every(ownerOf)) swallower = ownerOf(listeners[0]);
    if (event !== 'exit' && event !== 'beforeExit') return emit.call(this, event, ...args);

    isExiting = event === 'exit';
    for (const listener of listeners) {
      const wasFailing = !isSuccess(process.exitCode);
      listener.apply(this, args);
      if (wasFailing && isSuccess(process.exitCode) && ownerOf(listener)) fail(ownerOf(listener));
    }
    if (isExiting && swallower && isSuccess(process.exitCode)) fail(swallower);
    isExiting = false;
    return listeners.length > 0;
  };
}

function start() {
  const entry = process.argv[1] ?? '', flags = process.execArgv;
  if (flags.includes('--test')) {
    // Its children are the checks.
    delete process.env.ARMSLENGTH_IN_CHECK;
    return guard();
  }
  const isInline = flags.some((flag) => /^(-e|--eval)/.test(flag));
  const isCheckFile = [entry, entry + '.js'].map(inWorkspace).some(isCheck);
  const isScript = isInline ? flags.join(' ').includes('assert') : isCheckFile;
  // A runner notices for itself when one of its workers ends.
  const isRunner = RUNNER.test(realPath(entry)) && !process.send;
  if (!isRunner && (!isScript || process.env.ARMSLENGTH_IN_CHECK)) return;
  // What a check starts is a program under test, and may exit as it likes.
  process.env.ARMSLENGTH_IN_CHECK = '1';
  guard();
}

if (require('node:worker_threads').isMainThread && !process.versions.deno && !process.versions.bun) start();
`;
