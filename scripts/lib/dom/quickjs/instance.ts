// One QuickJS instance. It loads the page once, and every job starts from a copy of that memory.
import { readFileSync } from 'node:fs';
import variant from '@jitl/quickjs-wasmfile-release-sync';
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSHandle } from 'quickjs-emscripten-core';
import { GUARDS, instrument } from '../guards/instrument.ts';
import { type Job, type JobResult, OVER_MODEL_LIMITS, type PageSetup, unsupportedResult } from '../protocol.ts';
import { parseHtml } from './html.ts';
import { addressOf, watchRuntime, withOpenTable } from './rejections.ts';

const MEMORY_PAGES = 1536;
const STATIC_BYTES = 262_144;
const MARGIN_BYTES = 65_536;
const STACK_BYTES = 250_000;
/** QuickJS interrupts once in 10,000 calls and loop turns. Counting those gives the same limit on every machine. */
const MAX_INTERRUPTS = 1000;
/** Tasks are slower in Chromium, where many more than this could pass the limit of time. */
const MAX_TASKS = 10_000;
const HTML_CHARACTERS_PER_INTERRUPT = 5000;

type Outcome = { result: JobResult; sortOrders: number[][] };
const OVER_LIMITS: Outcome = { result: unsupportedResult(OVER_MODEL_LIMITS), sortOrders: [] };

const asset = (name: string) => readFileSync(new URL(name, import.meta.url));

/** Returns a function that runs a job. If that throws, the instance is no longer usable. */
export async function startInstance(setup: PageSetup): Promise<(job: Job) => JobResult> {
  const memory = new WebAssembly.Memory({ initial: MEMORY_PAGES, maximum: MEMORY_PAGES });
  const module = new WebAssembly.Module(withOpenTable(asset('quickjs.wasm')));
  let table!: WebAssembly.Table;
  const quickjs = await newQuickJSWASMModuleFromVariant(newVariant(variant as never, {
    wasmMemory: memory,
    emscriptenModule: {
      instantiateWasm(imports, done) {
        const instance = new WebAssembly.Instance(module, imports);
        table = instance.exports.table as WebAssembly.Table;
        done(instance);
        return instance.exports;
      },
    },
  }));
  const vm = quickjs.newContext();
  vm.runtime.setMaxStackSize(STACK_BYTES);
  const evaluateAs = (name: string, code: string) => vm.evalCode(code, name, { type: 'global' });
  const entry = vm.unwrapResult(
    evaluateAs('model', `(() => { 'use strict'; ${asset('model.js')}; return harness; })()`),
  );
  const [prepare, begin, resume, trackRejection, guards] = ['prepare', 'begin', 'resume', 'trackRejection', 'guards']
    .map((name) => vm.getProp(entry, name));
  const call = (target: QuickJSHandle, ...values: QuickJSHandle[]) => vm.callFunction(target, vm.undefined, ...values);
  call(vm.unwrapResult(evaluateAs('model', `let ${GUARDS}; (value) => ${GUARDS} = value`)), guards);
  const decline = (feature: string) => call(vm.getProp(guards, 'unsupported'), vm.newString(feature));

  let interruptsLeft = MAX_INTERRUPTS;
  watchRuntime(vm, { memory, table }, () => --interruptsLeft < 0, trackRejection);
  const read = (handle: QuickJSHandle) => JSON.parse(vm.getString(handle));
  const evaluate = vm.newFunction('evaluate', (source) => {
    let code: string;
    try {
      code = instrument(read(source));
    } catch (error) {
      // Where the parser's stack runs out depends on the machine.
      if (/\bstack\b/.test(`${error}`)) return decline(OVER_MODEL_LIMITS);
      return decline(`syntax that the model's parser rejects: ${(error as Error).message}`);
    }
    // guards/errors.ts looks for this name in stacks.
    return evaluateAs('page-script', code);
  });
  const parse = vm.newFunction('parse', (values) => {
    const request: Parameters<typeof parseHtml> = read(values);
    interruptsLeft -= request[0].length / HTML_CHARACTERS_PER_INTERRUPT;
    return vm.newString(JSON.stringify(parseHtml(...request)));
  });

  function runTasks(): Outcome {
    for (let tasks = 0; tasks < MAX_TASKS && interruptsLeft >= 0; tasks++) {
      const step = call(resume);
      if (interruptsLeft < 0 || step.error) break;
      if (vm.typeof(step.value) === 'string') return read(step.value);
      step.dispose();
      while (interruptsLeft >= 0 && vm.runtime.hasPendingJob()) {
        // A promise job fails only when QuickJS itself cannot go on.
        if (vm.runtime.executePendingJobs(100).error) return OVER_LIMITS;
      }
    }
    return OVER_LIMITS;
  }

  vm.unwrapResult(call(prepare, vm.newString(JSON.stringify(setup)), evaluate, parse));
  const prepared = runTasks();
  if (prepared.result.unsupported) return () => prepared.result;
  if (prepared.sortOrders.length) return () => unsupportedResult('a sort with a comparison while it loads');

  const bytes = new Uint8Array(memory.buffer);
  const words = new Int32Array(memory.buffer);
  let end = words.length;
  while (!words[end - 1]) end--;
  // Memory holds static data, an empty stack and then the heap, which begins just below QuickJS's runtime.
  const heapStart = addressOf(vm) - MARGIN_BYTES;
  const [statics, heap] = [bytes.slice(0, STATIC_BYTES), bytes.slice(heapStart, end * 4 + MARGIN_BYTES)];

  function runFromCopy(job: Job, sortOrders?: number[][]): Outcome {
    bytes.set(statics);
    bytes.set(heap, heapStart);
    interruptsLeft = MAX_INTERRUPTS;
    call(begin, vm.newString(JSON.stringify({ job, sortOrders })));
    return runTasks();
  }

  return (job) => {
    const first = runFromCopy(job);
    if (first.result.unsupported || !first.sortOrders.length) return first.result;
    // guards/sorting.ts explains the second run.
    const isSame = JSON.stringify(runFromCopy(job, first.sortOrders)) === JSON.stringify(first);
    return isSame ? first.result : unsupportedResult('a sort whose comparison has side effects');
  };
}
