// Every agent preset, by the name that a study gives it.
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { miniSweAgent } from './mini-swe-agent.ts';
import { opencode } from './opencode.ts';

export const PRESETS = { 'claude-code': claudeCode, codex, 'mini-swe-agent': miniSweAgent, opencode };
