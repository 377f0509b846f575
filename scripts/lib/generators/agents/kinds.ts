// Every agent preset, by the name that a study gives it.
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';

export const PRESETS = { 'claude-code': claudeCode, codex };
