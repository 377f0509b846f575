// The sandbox's process. It reads a setup and then jobs, one JSON value a line, and answers each with one line.
import process from 'node:process';
import { OVER_MODEL_LIMITS, unsupportedResult } from '../protocol.ts';
import { startInstance } from './instance.ts';
import { lines } from './lines.ts';

// The default report would print a line of minified source and the whole instance.
process.on('uncaughtException', (error) => {
  console.error(`${error}`);
  process.exit(1);
});

const input = lines(process.stdin);
const setup = JSON.parse((await input.next()).value!);
let run = await startInstance(setup);
process.stdout.write('ready\n');

for await (const line of input) {
  try {
    process.stdout.write(`${JSON.stringify(run(JSON.parse(line)))}\n`);
  } catch {
    // Recursion inside QuickJS's own C code can exhaust the host's stack first, which leaves the instance unusable.
    run = await startInstance(setup);
    process.stdout.write(`${JSON.stringify(unsupportedResult(OVER_MODEL_LIMITS))}\n`);
  }
}
