import type { Finished } from '../../host/process.ts';
import type { Tree } from '../../records/plan.ts';
import type { ToolUse } from '../../records/rows.ts';
import type { SandboxSession } from '../../sandbox/sandbox.ts';

/** One turn, with every path as the agent spells it. */
export interface Turn {
  sandbox: SandboxSession;
  /** The agent's program, with the arguments that the study gives it. */
  command: string[];
  model?: string;
  system?: string;
  mcp: Record<string, { command: string; args: string[] }>;
  /** The relay, and the stand-in for the key. */
  origin?: string;
  token: string;
  /** The session to go on with, whose files are back in the home. */
  resume?: string;
  /** The variables that the agent is to pass on to its MCP servers. */
  passed: string[];
}

export interface AgentResult {
  answer: string;
  /** Absent when the agent does not say what it did. */
  uses?: ToolUse[];
  session?: string;
  costUsd?: number;
  /** Why the agent gave no answer, if it did not. */
  failure?: string;
  /** Whether that was a limit on its turns or its spending. */
  hitLimit?: boolean;
  /** The part of the arm that did not load. */
  lacking?: string;
}

/** How to drive one kind of agent. */
export interface Driver {
  /** The name of its CLI. Without one, the study gives the whole command. */
  program: string | undefined;
  /** The variable that holds the key for its vendor's API. */
  keyVariable: string | undefined;
  /** The address that its calls to `/v1` go to, given the study's `baseUrl`. */
  endpoint(baseUrl?: string): string | undefined;
  /** Whether it takes the system text apart from the prompt. */
  takesSystem: boolean;
  /** The most that it may print, if that is more than other commands may. */
  maxOutputBytes?: number;
  /** The files in a workspace that it reads as instructions, and the folders in which it finds skills. */
  instructions?(files: Tree): string[];
  skills?: RegExp;
  /** The files in its home that hold a conversation. */
  sessions?: RegExp;
  /** Writes its settings into the home, and gives what to run. */
  start(turn: Turn): { argv: string[]; env: Record<string, string> };
  read(finished: Finished, turn: Turn): AgentResult;
}
