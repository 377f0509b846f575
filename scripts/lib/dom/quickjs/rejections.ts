// An exception in an async listener is a promise rejection that nothing handles. QuickJS reports those to a callback,
// but its WebAssembly build has no call to set one. So this adds a function to the module's table, and writes its
// index into the runtime's own field.
import { Buffer } from 'node:buffer';
import type { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten-core';

const TABLE_SECTION = 4;
const EXPORT_SECTION = 7;

/** WebAssembly writes a number seven bits to a byte, lowest first. The top bit says that another byte follows. */
function encode(number: number): number[] {
  if (number < 128) return [number];
  return [number % 128 + 128, ...encode(number >> 7)];
}

const section = (id: number, body: number[]): number[] => [id, ...encode(body.length), ...body];
const name = (text: string): number[] => [text.length, ...new TextEncoder().encode(text)];

/** The same module, with its function table growable and exported as `table`. */
export function withOpenTable(wasm: Uint8Array): Uint8Array<ArrayBuffer> {
  const parts: Uint8Array[] = [wasm.subarray(0, 8)];
  let at = 8;
  function decode(): number {
    const byte = wasm[at++];
    return byte < 128 ? byte : byte - 128 + decode() * 128;
  }
  while (at < wasm.length) {
    const start = at;
    const id = wasm[at++];
    const size = decode();
    const end = at + size;
    if (id === TABLE_SECTION) {
      // This skips the number of tables, their type and the flag for a maximum. The new section has no maximum.
      at += 3;
      parts.push(Uint8Array.from(section(id, [1, 0x70, 0, ...encode(decode())])));
    } else if (id === EXPORT_SECTION) {
      parts.push(
        Uint8Array.from(section(id, [...encode(decode() + 1), ...wasm.subarray(at, end), ...name('table'), 1, 0])),
      );
    } else parts.push(wasm.subarray(start, end));
    at = end;
  }
  return Buffer.concat(parts);
}

/** A table holds only WebAssembly functions, so a tiny module imports the callback and exports it with a type. */
function asWasmFunction(
  callback: (context: number, promise: bigint, reason: bigint, handled: number) => void,
): unknown {
  const [i32, i64] = [0x7f, 0x7e];
  const module = new WebAssembly.Module(Uint8Array.from([
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    ...section(1, [1, 0x60, 5, i32, i64, i64, i32, i32, 0]),
    ...section(2, [1, ...name('host'), ...name('callback'), 0, 0]),
    ...section(EXPORT_SECTION, [1, ...name('callback'), 0, 0]),
  ]));
  return new WebAssembly.Instance(module, { host: { callback } }).exports.callback;
}

export const addressOf = (vm: QuickJSContext): number => Reflect.get(vm.runtime, 'rt').value;

/** Sets the interrupt handler too: the field that this changes shows where the wanted one is, two words on. */
export function watchRuntime(
  vm: QuickJSContext,
  wasm: { memory: WebAssembly.Memory; table: WebAssembly.Table },
  onInterrupt: () => boolean,
  onRejection: QuickJSHandle,
): void {
  const fields = new Uint32Array(wasm.memory.buffer, addressOf(vm), 128);
  const before = fields.slice();
  vm.runtime.setInterruptHandler(onInterrupt);
  const interruptField = fields.findIndex((word, index) => word !== before[index]);

  const cells = [vm.newNumber(0), vm.newNumber(0)];
  const view = new DataView(wasm.memory.buffer);
  fields[interruptField + 2] = wasm.table.grow(
    1,
    asWasmFunction((_, promise, reason, handled) => {
      view.setBigInt64(cells[0].value, promise, true);
      view.setBigInt64(cells[1].value, reason, true);
      vm.callFunction(onRejection, vm.undefined, ...cells, handled ? vm.true : vm.false).dispose();
    }),
  );
}
