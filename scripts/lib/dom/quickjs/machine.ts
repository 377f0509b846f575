// One QuickJS instance. It loads the page once, and every job starts from a copy of that memory.
import { readFileSync } from 'node:fs';
import variant from '@jitl/quickjs-wasmfile-release-sync';
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSHandle } from 'quickjs-emscripten-core';
import { EXCEEDED, type Job, type Setup } from '../protocol.ts';
import { parseHtml } from './html.ts';
import { addressOf, watchRuntime, withOpenTable } from './rejections.ts';

const MEMORY_PAGES = 1536;
const STATIC_BYTES = 262_144;
const MARGIN_BYTES = 65_536;
const STACK_BYTES = 250_000;
/** QuickJS interrupts once in 10,000 calls and loop turns. */
const FUEL = 2000;

const asset = (name: string) => readFileSync(new URL(name, import.meta.url));

/** Returns a function from a job to the JSON of its result. If it throws, the machine is no longer usable. */
export async function startMachine(setup: Setup): Promise<(job: Job) => string> {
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
  const guest = vm.unwrapResult(
    vm.evalCode(`(() => { 'use strict'; ${asset('guest.js')}; return harness; })()`, 'guest.js', { type: 'global' }),
  );
  const [prepare, begin, resume, rejected, refused] = ['prepare', 'begin', 'resume', 'rejected', 'refused']
    .map((name) => vm.getProp(guest, name));
  const call = (target: QuickJSHandle, ...values: QuickJSHandle[]) => vm.callFunction(target, vm.undefined, ...values);

  let fuel = FUEL;
  watchRuntime(vm, { memory, table }, () => --fuel < 0, rejected);
  // Strings cross as JSON, which keeps NUL and lone surrogates whole.
  const read = (handle: QuickJSHandle) => JSON.parse(vm.getString(handle));
  const evaluate = vm.newFunction('evaluate', (source) => {
    const text = read(source);
    const compiled = vm.evalCode(text, 'script', { type: 'global', compileOnly: true });
    if (compiled.error) call(refused, vm.getProp(compiled.error, 'message'));
    return vm.evalCode(text, 'script', { type: 'global' });
  });
  const parse = vm.newFunction('parse', (values) => {
    const request: Parameters<typeof parseHtml> = read(values);
    fuel -= request[0].length / 5000;
    return vm.newString(JSON.stringify(parseHtml(...request)));
  });

  function finish(): string {
    while (fuel >= 0) {
      const step = call(resume);
      if (fuel < 0) break;
      if (step.error) return JSON.stringify(EXCEEDED);
      if (vm.typeof(step.value) === 'string') return vm.getString(step.value) || JSON.stringify(EXCEEDED);
      step.dispose();
      while (fuel >= 0 && vm.runtime.hasPendingJob()) vm.runtime.executePendingJobs(100).dispose();
    }
    return JSON.stringify(EXCEEDED);
  }

  vm.unwrapResult(call(prepare, vm.newString(JSON.stringify(setup)), evaluate, parse));
  const booted = JSON.parse(finish());
  if (booted.exceeded) return () => JSON.stringify({ views: [], broken: booted.exceeded });

  const bytes = new Uint8Array(memory.buffer);
  const words = new Int32Array(memory.buffer);
  let end = words.length;
  while (!words[end - 1]) end--;
  // Memory holds static data, an empty stack and then the heap, which begins just below QuickJS's runtime.
  const heapStart = addressOf(vm) - MARGIN_BYTES;
  const [statics, heap] = [bytes.slice(0, STATIC_BYTES), bytes.slice(heapStart, end * 4 + MARGIN_BYTES)];

  return (job) => {
    bytes.set(statics);
    bytes.set(heap, heapStart);
    fuel = FUEL;
    call(begin, vm.newString(JSON.stringify(job)));
    return finish();
  };
}
