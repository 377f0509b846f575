// DOM operations, captured before an answer runs: redefining a member later cannot change what the harness sees.

type Native<T> = (self: unknown, ...values: unknown[]) => T;

function capture<T>(owner: { prototype: object }, name: string, part: 'get' | 'set' | 'value'): Native<T> {
  return Function.prototype.call.bind(Object.getOwnPropertyDescriptor(owner.prototype, name)![part]);
}
export const getter = <T>(owner: { prototype: object }, name: string): Native<T> => capture(owner, name, 'get');
export const setter = (owner: { prototype: object }, name: string): Native<void> => capture(owner, name, 'set');
export const method = <T = void>(owner: { prototype: object }, name: string): Native<T> =>
  capture(owner, name, 'value');

export const { window, document } = globalThis;
export const localName = getter<string>(Element, 'localName');
export const attribute = method<string | null>(Element, 'getAttribute');
export const matches = method<boolean>(Element, 'matches');
export const find = method<Element | null>(Document, 'querySelector');
export const focused = getter<Element | null>(Document, 'activeElement');
export const body = getter<HTMLElement>(Document, 'body');
export const dispatch = method<boolean>(EventTarget, 'dispatchEvent');

const namespace = getter<string>(Element, 'namespaceURI');
export const isHtml = (element: Element): boolean => namespace(element) === 'http://www.w3.org/1999/xhtml';
