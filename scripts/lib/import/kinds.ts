// Every kind of file that can be imported. Each importer recognises its own.
export { harbor } from './harbor.ts';
export { inspect } from './inspect.ts';
export { pluginEval } from './plugin-eval.ts';
export { promptfoo } from './promptfoo.ts';
export { skillCreator } from './skill-creator.ts';
export { table } from './table.ts';
