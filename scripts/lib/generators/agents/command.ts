// Any program as an agent: the prompt is on stdin, and stdout is the answer.
import { lstatSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ToolUse } from '../../records/rows.ts';
import { explain } from '../../host/process.ts';
import { eventsIn } from './events.ts';
import type { Driver } from './types.ts';
import { MOST, readPlain } from '../../sandbox/workspace.ts';

const TRANSCRIPT = 'transcript.jsonl';

export const driver: Driver = {
  start({ cell, command, model, mcp, origin, token }) {
    const env: Record<string, string> = { AGENT_TRANSCRIPT: join(cell.inside.home, TRANSCRIPT) };
    if (model) env.AGENT_MODEL = model;
    if (origin) {
      Object.assign(env, { OPENAI_BASE_URL: `${origin}/v1`, OPENAI_API_KEY: token });
      Object.assign(env, { ANTHROPIC_BASE_URL: origin, ANTHROPIC_API_KEY: token });
    }
    if (Object.keys(mcp).length) {
      writeFileSync(join(cell.home, 'mcp.json'), JSON.stringify({ mcpServers: mcp }));
      env.AGENT_MCP_CONFIG = join(cell.inside.home, 'mcp.json');
    }
    return { argv: command, env };
  },

  read(finished, { cell }) {
    const path = join(cell.home, TRANSCRIPT), stat = lstatSync(path, { throwIfNoEntry: false });
    return {
      answer: finished.stdout.trim(),
      uses: stat?.isFile() && stat.size <= MOST.bytes ? eventsIn(readPlain(path).toString(), ToolUse) : undefined,
      failure: finished.exit === 0 ? undefined : explain(finished),
    };
  },
};
