// An arm's MCP servers, started fresh on a copy of a case's files.
import { messageOf } from '../errors.ts';
import type { ToolSpec } from '../generators/types.ts';
import { CallFailure } from '../host/call-failure.ts';
import { commandEnv, type Host, type Scope } from '../host/host.ts';
import { withWorkspace } from '../host/scratch.ts';
import { isFields } from '../input/entries.ts';
import { LIMITS, mebibytes } from '../limits.ts';
import type { Client } from '../parts/mcp-client.ts';
import { tryJson } from '../records/parse.ts';
import { answerSeconds, type Arm, filesFor, type Task } from '../records/plan.ts';
import type { ToolUse } from '../records/rows.ts';

export interface Servers {
  tools: ToolSpec[];
  use(call: { name: string; input: string }): Promise<ToolUse>;
}

type Tool = { spec: ToolSpec; client: Client; server: string; own: string };

async function connect(host: Host, scope: Required<Scope>, server: string, client: Client): Promise<Tool[]> {
  const { StdioClientTransport } = await import('../parts/mcp-client.ts');
  const { mcp } = scope.arm, [command, ...args] = host.argv(mcp[server].command, scope);
  const transport = new StdioClientTransport({
    command,
    args,
    cwd: scope.workspace,
    env: commandEnv(host.design),
    stderr: 'pipe',
  });
  let said = '';
  transport.stderr!.on('data', (chunk) => said = (said + chunk).slice(-100_000));
  try {
    await client.connect(transport, { timeout: host.design.timeoutSeconds * 1000 });
    const prefix = Object.keys(mcp).length > 1 ? `${server}__` : '';
    return (await client.listTools()).tools.map(({ name, description, inputSchema }) => (
      { spec: { name: prefix + name, description, inputSchema }, client, server, own: name }
    ));
  } catch (error) {
    throw new CallFailure(
      'error',
      `the MCP server "${server}" did not start: ${messageOf(error)} ${host.scrub(said, scope).slice(-1000)}`,
    );
  }
}

/** A bad call is the model's doing, and it is told so. A server that dies or hangs is an error. */
async function use(
  host: Host,
  scope: Scope,
  tool: Tool | undefined,
  call: { name: string; input: string },
): Promise<ToolUse> {
  const made = { kind: 'mcp', name: tool ? `mcp__${tool.server}__${tool.own}` : call.name, input: call.input } as const;
  const args = tryJson(call.input || '{}');
  if (!tool) return { ...made, output: 'There is no such tool.', failed: true };
  if (!isFields(args)) return { ...made, output: 'The arguments are not a JSON object.', failed: true };
  const { content, isError } = await tool.client
    .callTool({ name: tool.own, arguments: args }, { timeout: answerSeconds(host.design) * 1000 })
    .catch((error) => {
      if (typeof error.code === 'number') {
        return { content: [{ type: 'text', text: messageOf(error) } as const], isError: true };
      }
      throw new CallFailure('error', `the MCP server "${tool.server}" failed: ${messageOf(error)}`);
    });
  const output = content.map((part) => part.type === 'text' ? part.text : JSON.stringify(part)).join('\n');
  if (output.length > LIMITS.outputBytes) {
    throw new CallFailure('error', `${made.name} returned more than the limit of ${mebibytes(LIMITS.outputBytes)}`);
  }
  return { ...made, output: host.scrub(output, scope), failed: isError || undefined };
}

export const withServers = <T>(host: Host, arm: Arm, task: Task, work: (servers: Servers) => Promise<T>): Promise<T> =>
  withWorkspace(filesFor(host.design, arm, task), host.blobs, host.design.clock, async (workspace) => {
    const { Client } = await import('../parts/mcp-client.ts');
    const scope = { arm, task, workspace }, clients: Client[] = [], tools: Tool[] = [];
    try {
      host.drift.checkCode();
      for (const server of Object.keys(arm.mcp).sort()) {
        clients.push(new Client({ name: 'armslength', version: '1' }));
        tools.push(...await connect(host, scope, server, clients.at(-1)!));
      }
      host.drift.checkCode();
      return await work({
        tools: tools.map(({ spec }) => spec),
        use: (call) => use(host, scope, tools.find(({ spec }) => spec.name === call.name), call),
      });
    } finally {
      await Promise.all(clients.map((client) => client.close()));
    }
  });
