// A row's tool calls, and the patterns by which a study names them.
import * as z from 'zod';
import type { Blobs } from '../records/blobs.ts';
import { conform, tryJson } from '../records/parse.ts';
import { ToolUse } from '../records/rows.ts';
import { programsIn } from './shell-words.ts';

export const usesIn = (blobs: Blobs, transcript?: string): ToolUse[] =>
  transcript ? conform(z.array(ToolUse), tryJson(blobs.text(transcript)), blobs.path(transcript)) : [];

/** Matches any of some patterns whole. In each, `*` stands for any text. */
export function anyGlob(globs: string[], suffix = ''): RegExp {
  const sources = globs.map((glob) => glob.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*'));
  return new RegExp(`^(${sources.join('|')})${suffix}$`, 's');
}

/** The skills that a call loads: by an agent's own tool for that, or by reading the skill's file. */
function skillsUsed({ kind, input }: ToolUse): string[] {
  if (kind === 'skill') return input.match(/[\w.-]+/g) ?? [];
  return ['read', 'shell'].includes(kind) ? input.match(/[\w.-]+(?=\/SKILL\.md)/g) ?? [] : [];
}

/** Every name that a call goes by: its kind, its tool, and `shell:`, `mcp:` or `skill:` with what it starts. */
export function namesOf(use: ToolUse): string[] {
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(use.name) ?? [];
  return [
    use.kind,
    use.name,
    ...use.kind === 'shell' ? programsIn(use.input).map((program) => `shell:${program}`) : [],
    ...server ? [tool, `mcp:${server}`, `mcp:${server}:${tool}`] : [],
    ...skillsUsed(use).map((skill) => `skill:${skill}`),
  ];
}
