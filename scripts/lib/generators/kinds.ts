// Every kind of generator. Each states its settings and its facts in its own file.
export { agent } from './agent.ts';
export { anthropic } from './anthropic.ts';
export { command } from './command.ts';
export { external } from './external.ts';
export { openai } from './openai.ts';
export { recorded } from './recorded.ts';
