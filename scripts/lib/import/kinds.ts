// Every kind of file that can be imported. Each importer recognises its own.
export { inspect } from './inspect.ts';
export { promptfoo } from './promptfoo.ts';
export { table } from './table.ts';
