// The harness's entry inside QuickJS. The model comes first: the harness captures its members.
import '../model/window.ts';
import { links } from '../model/activation.ts';
import { parser } from '../model/markup.ts';
import { comparableStyle } from '../model/style.ts';
import { nodes } from '../model/tree.ts';
import { boot, type Host, work } from '../page/harness.ts';
import { fail, result } from '../page/result.ts';
import { note } from '../page/surroundings.ts';

const rejections = new Map<unknown, unknown>();
let host: Host;
let tasks: Generator<void>;

export function prepare(
  setup: string,
  evaluate: (source: string) => void,
  parseHtml: (request: string) => string,
): void {
  parser.parse = (...request) => parseHtml(JSON.stringify(request));
  links.follow = (href) => note(`goes to ${href}`);
  host = {
    runScript: (source) => void evaluate(JSON.stringify(source)),
    styleOf: (element) => comparableStyle(nodes.of(element)),
  };
  tasks = boot(JSON.parse(setup), host);
}

export function begin(job: string): void {
  tasks = work(JSON.parse(job), host);
}

/** Runs one task, and returns the result once there is none left. */
export function resume(): string | undefined {
  for (const reason of rejections.values()) fail(reason);
  rejections.clear();
  if (result.unsupported || tasks.next().done) return JSON.stringify(result);
}

export function rejected(promise: unknown, reason: unknown, handled: boolean): void {
  if (handled) rejections.delete(promise);
  else rejections.set(promise, reason);
}

/** The validator has accepted the script by now, so a syntax error means that QuickJS lacks something. */
export function refused(message: string): void {
  result.unsupported ??= `syntax (${message})`;
}
