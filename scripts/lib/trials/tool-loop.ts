// Lets an HTTP model call an arm's MCP servers before it answers.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { messageOf } from '../errors.ts';
import { CallFailure, type Message, type ToolSpec } from '../generators/types.ts';
import { LIMITS, mebibytes } from '../limits.ts';
import { tryJson } from '../records/parse.ts';
import { filesFor } from '../records/plan.ts';
import type { Reply, ToolUse } from '../records/rows.ts';
import { isFields } from '../study/entries.ts';
import { turnsOf } from './calls.ts';
import type { Converse } from './loop.ts';
import { commandEnv } from './site.ts';
import type { Trial } from './trial.ts';
import { withWorkspace } from './workspace.ts';

type Tool = ToolSpec & { client: Client; server: string; own: string };

async function connect({ site, arm, task }: Trial, server: string, client: Client, workspace: string): Promise<Tool[]> {
  const [command, ...args] = site.argv(arm.mcp[server].command, { arm, task, workspace });
  const transport = new StdioClientTransport({
    command,
    args,
    cwd: workspace,
    env: commandEnv(site.design),
    stderr: 'pipe',
  });
  let said = '';
  transport.stderr!.on('data', (chunk) => said = (said + chunk).slice(-100_000));
  try {
    await client.connect(transport, { timeout: site.design.timeoutSeconds * 1000 });
    const { tools } = await client.listTools();
    const prefix = Object.keys(arm.mcp).length > 1 ? `${server}__` : '';
    return tools.map(({ name, description, inputSchema }) => ({
      name: prefix + name,
      description,
      inputSchema,
      client,
      server,
      own: name,
    }));
  } catch (error) {
    throw new CallFailure(
      'error',
      `the MCP server "${server}" did not start: ${messageOf(error)} ${site.mask(said).slice(-1000)}`,
    );
  }
}

/** A bad call is the model's doing, and it is told so. A server that dies or hangs is an error. */
async function use(
  trial: Trial,
  tools: Tool[],
  call: { name: string; input: string },
  workspace: string,
): Promise<ToolUse> {
  const { site, arm } = trial, tool = tools.find(({ name }) => name === call.name), args = tryJson(call.input || '{}');
  const made = { kind: 'mcp', name: tool ? `mcp__${tool.server}__${tool.own}` : call.name, input: call.input } as const;
  if (!tool) return { ...made, output: 'There is no such tool.', failed: true };
  if (!isFields(args)) return { ...made, output: 'The arguments are not a JSON object.', failed: true };
  const { content, isError } = await tool.client
    .callTool({ name: tool.own, arguments: args }, { timeout: site.design.timeoutSeconds * 1000 })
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
  return { ...made, output: site.scrub(output, { arm, workspace }), failed: isError || undefined };
}

/** Each answer gets fresh servers. A model still calling tools after `maxTurns` is cut off. */
export const withTools = (trial: Trial, converse: Converse): Converse => (opening, more) => {
  const { site, arm, task } = trial;
  return withWorkspace(filesFor(site.design, arm, task), site.blobs, site.design.clock, async (workspace) => {
    const clients: Client[] = [], tools: Tool[] = [], uses: ToolUse[] = [], messages: Message[] = [...opening];
    try {
      site.drift.checkCode();
      for (const server of Object.keys(arm.mcp).sort()) {
        clients.push(new Client({ name: 'armslength', version: '1' }));
        tools.push(...await connect(trial, server, clients.at(-1)!, workspace));
      }
      site.drift.checkCode();
      const offered = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
      for (let turn = 1;; turn++) {
        const { toolCalls, state, ...reply } = (await converse(messages, { ...more, tools: offered }))!;
        if (!toolCalls || reply.ended || turn === turnsOf(arm)) {
          trial.charge({ toolCalls: uses.length });
          const ended = reply.ended ?? (toolCalls && 'cutoff');
          return { ...reply, ended, transcript: trial.store(JSON.stringify(uses)) } satisfies Reply;
        }
        messages.push({ role: 'assistant', content: reply.answer, toolCalls, state });
        for (const call of toolCalls) {
          const used = await use(trial, tools, call, workspace);
          uses.push(used);
          messages.push({ role: 'tool', id: call.id, content: used.output, failed: used.failed });
        }
      }
    } finally {
      await Promise.all(clients.map((client) => client.close()));
    }
  });
};
