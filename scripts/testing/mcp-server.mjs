// An MCP server with one tool, described by its argument.
import process from 'node:process';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

serveStdio(() => {
  const server = new McpServer({ name: 'sums', version: '1' });
  const inputSchema = z.object({ a: z.number(), b: z.number() });
  server.registerTool(
    'add',
    { description: process.argv[2], inputSchema },
    ({ a, b }) => ({ content: [{ type: 'text', text: String(a + b) }] }),
  );
  return server;
});
