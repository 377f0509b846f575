// Every kind of validator. Each states its settings and its facts in its own file.
export { command } from './command.ts';
export { hyperscript, javascript } from './dom.ts';
