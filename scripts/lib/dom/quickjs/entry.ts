// The harness's entry inside QuickJS. The model is imported first, because the harness captures its members.
import '../model/window.ts';
import { guardBuiltIns } from '../guards/built-ins.ts';
import { guardErrors, printable } from '../guards/errors.ts';
import { guards } from '../guards/runtime.ts';
import { guardSorting, sorts } from '../guards/sorting.ts';
import { links } from '../model/activation.ts';
import { parser } from '../model/markup.ts';
import { comparableStyle } from '../model/style.ts';
import * as tree from '../model/tree.ts';
import { type EngineAdapter, preparePage, runJob } from '../page/harness.ts';
import { exceptions, fail, result } from '../page/result.ts';
import { note } from '../page/stubs.ts';
import { OVER_MODEL_LIMITS } from '../protocol.ts';

export { guards };

const rejections = new Map<unknown, unknown>();
let adapter: EngineAdapter;
let tasks: Generator<void>;

/** Both callbacks take JSON, which keeps NUL and lone surrogates whole. */
export function prepare(
  setup: string,
  evaluateJson: (source: string) => unknown,
  parseHtml: (request: string) => string,
): void {
  const evaluate = (source: string) => evaluateJson(JSON.stringify(source));
  guardErrors();
  guardSorting();
  guardBuiltIns(evaluate);
  exceptions.printable = printable;
  parser.parse = (...request) => parseHtml(JSON.stringify(request));
  links.follow = (href) => note(`goes to ${href}`);
  adapter = {
    runScript(source) {
      // As in Chromium, a script is in the page while it runs.
      const script = tree.createElement('script');
      tree.setText(script, source);
      tree.insert(tree.head, script);
      try {
        evaluate(source);
      } finally {
        tree.remove(script);
      }
    },
    styleOf: (element) => comparableStyle(tree.nodes.of(element)),
  };
  tasks = preparePage(JSON.parse(setup), adapter);
}

export function begin(request: string): void {
  const { job, sortOrders } = JSON.parse(request);
  sorts.replay = sortOrders;
  tasks = runJob(job, adapter);
}

/** Runs one task. Once none is left, it returns the JSON of the result and of the orders that sorts gave. */
export function resume(): string | undefined {
  for (const reason of rejections.values()) fail(reason);
  rejections.clear();
  const isDone = result.unsupported || tasks.next().done;
  if (guards.unseen) result.unsupported ??= OVER_MODEL_LIMITS;
  if (isDone) return JSON.stringify({ result, sortOrders: sorts.orders });
}

export function trackRejection(promise: unknown, reason: unknown, handled: boolean): void {
  if (handled) rejections.delete(promise);
  else rejections.set(promise, reason);
}
