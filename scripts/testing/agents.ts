// Studies whose agent is a shell script, for the tests of the sandbox, the checks and the audit.
import { readJson, readLines, write } from './harness.ts';

export const agentStudy = (script, settings = {}, files = {}, dir = undefined) =>
  write({
    'agent.sh': script,
    'study.json': {
      name: 'agents',
      prompt: 'Do it.',
      generator: { type: 'agent', command: ['sh', 'agent.sh'] },
      cases: [{ id: 'one', answer: 'done' }],
      arms: [{ name: 'first' }, { name: 'second' }],
      grader: { type: 'exact' },
      retries: 0,
      ...settings,
    },
    ...files,
  }, dir);

/** The latest row or grade of each arm, by the arm's name. */
const byArm = (dir, file, type) =>
  Object.fromEntries(readLines(dir, 'run', file).filter((line) => line.type === type).map((line) => [line.arm, line]));
export const rowsOf = (dir) => byArm(dir, 'rows.jsonl', 'row');
export const gradesOf = (dir) => byArm(dir, 'grades.jsonl', 'grade');
export const blobOf = (dir, hash) => readJson(dir, 'run/blobs', hash);

/** A server with one tool, `look`, that needs no package and so runs in any sandbox. */
export const MCP_SERVER = `import { createInterface } from 'node:readline';
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
    'tools/list': { tools: [{ name: 'look', description: 'Looks up.', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: 'from the server' }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...result ? { result } : { error: { code: -32601, message: 'no' } } }));
}`;
