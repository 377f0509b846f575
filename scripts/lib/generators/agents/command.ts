// Any program as an agent: the prompt is on stdin, and stdout is the answer.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { explain } from '../../host/process.ts';
import { ToolUse } from '../../records/rows.ts';
import { relayVariables } from '../../sandbox/names.ts';
import { readPlain } from '../../sandbox/workspace/files.ts';
import { eventsIn } from './events.ts';
import type { Driver } from './types.ts';

const TRANSCRIPT = 'transcript.jsonl';

export const anyCommand: Driver = {
  program: undefined,
  vendor: () => undefined,
  takesSystem: false,

  start({ sandbox, command, model, mcp, origin, token }) {
    const env: Record<string, string> = { AGENT_TRANSCRIPT: join(sandbox.inside.home, TRANSCRIPT) };
    if (model) env.AGENT_MODEL = model;
    if (origin) Object.assign(env, relayVariables(origin, token));
    if (Object.keys(mcp).length) {
      writeFileSync(join(sandbox.home, 'mcp.json'), JSON.stringify({ mcpServers: mcp }));
      env.AGENT_MCP_CONFIG = join(sandbox.inside.home, 'mcp.json');
    }
    return { argv: command, env };
  },

  read(finished, { sandbox }) {
    const transcript = readPlain(sandbox.home, TRANSCRIPT);
    return {
      answer: finished.stdout.trim(),
      uses: transcript && eventsIn(transcript.toString(), ToolUse),
      failure: finished.exit === 0 ? undefined : explain(finished),
    };
  },
};
