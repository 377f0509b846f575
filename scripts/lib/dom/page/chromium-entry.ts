// The harness's entry in Chromium.
import type { Job, PageSetup } from '../protocol.ts';
import { type EngineAdapter, preparePage, runJob } from './harness.ts';
import { document, getter, isHtml, method, window } from './natives.ts';
import { fail, result } from './result.ts';
import { note } from './stubs.ts';

declare const navigation: EventTarget;
type Navigate = Event & { destination: { url: string; sameDocument: boolean }; sourceElement: Element | null };

const htmlStyle = getter<CSSStyleDeclaration>(HTMLElement, 'style');
const svgStyle = getter<CSSStyleDeclaration>(SVGElement, 'style');
const count = getter<number>(CSSStyleDeclaration, 'length');
const item = method<string>(CSSStyleDeclaration, 'item');
const valueOf = method<string>(CSSStyleDeclaration, 'getPropertyValue');
const priorityOf = method<string>(CSSStyleDeclaration, 'getPropertyPriority');
const cssText = getter<string>(CSSStyleDeclaration, 'cssText');
const messageOf = getter<string>(ErrorEvent, 'message');
const reasonOf = getter<unknown>(PromiseRejectionEvent, 'reason');
const targetOf = getter<unknown>(Event, 'target');
const remove = method(Element, 'remove');

const adapter: EngineAdapter = {
  runScript(source) {
    const script = document.createElement('script');
    script.text = source;
    document.head.append(script);
    remove(script);
  },
  styleOf(element) {
    const style = (isHtml(element) ? htmlStyle : svgStyle)(element);
    return Array.from({ length: count(style) }, (_, index) => {
      const name = item(style, index);
      // The parts of a shorthand that holds var() have no value of their own.
      return `${name}: ${valueOf(style, name) || cssText(style)}${priorityOf(style, name) && ' !important'}`;
    }).sort().join('; ');
  },
};

function watch(): void {
  // A syntax error is reported as a failure of the call that added the script, which would only confuse.
  addEventListener('error', (event) => {
    if (event.isTrusted && targetOf(event) === window) {
      fail(
        messageOf(event).replace(/^Uncaught |Failed to execute 'append' on 'Element': (?=Unexpected|Invalid or)/g, ''),
      );
    }
  }, true);
  addEventListener('unhandledrejection', (event) => event.isTrusted && fail(reasonOf(event)), true);
  navigation.addEventListener('navigate', (event) => {
    const { destination, sourceElement } = event as Navigate;
    if (sourceElement || !destination.sameDocument) event.preventDefault();
    if (sourceElement && !sourceElement.matches('a, area')) return;
    note(`goes to ${sourceElement?.getAttribute('href') ?? destination.url}`);
  });
  // These come in real time, so whether one arrived during a run would be a matter of luck.
  for (const type of ['transitionrun', 'transitionstart', 'transitionend', 'animationstart', 'animationend']) {
    addEventListener(type, (event) => event.isTrusted && event.stopImmediatePropagation(), true);
  }
}

export async function main(setup: PageSetup, job: Job): Promise<string> {
  const nextTask = scheduler.postTask.bind(scheduler, () => {});
  // Scripts that start inside the debugger's call would be exempt from the page's content security policy.
  await nextTask();
  watch();
  for (const phase of [preparePage(setup, adapter), runJob(job, adapter)]) {
    for (const _ of phase) {
      await nextTask();
      // The second task lets through what the first one queued, such as the report of a rejected promise.
      await nextTask();
    }
  }
  return JSON.stringify(result);
}
