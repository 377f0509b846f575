// An MCP server with one tool, which multiplies. It needs no package.
import { createInterface } from 'node:readline';

const number = { type: 'number' };
const tool = {
  name: 'multiply',
  description: 'Multiplies two numbers.',
  inputSchema: { type: 'object', properties: { a: number, b: number }, required: ['a', 'b'] },
};
const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'calculator', version: '1' },
  }),
  'tools/list': () => ({ tools: [tool] }),
  'tools/call': ({ arguments: { a, b } }) => ({ content: [{ type: 'text', text: String(a * b) }] }),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line), result = METHODS[method]?.(params);
  const reply = result ? { result } : { error: { code: -32601, message: 'No such method.' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
