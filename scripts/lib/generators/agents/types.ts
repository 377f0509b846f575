import type { Tree } from '../../records/plan.ts';
import type { ToolUse } from '../../records/rows.ts';
import type { Cell } from '../../sandbox/sandbox.ts';
import type { Finished } from '../../host/process.ts';

/** One turn, with every path as the agent spells it. */
export interface Turn {
  cell: Cell;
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

export interface Told {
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
  /** The API that it calls unless the study names another. */
  endpoint?: string;
  /** The files in a workspace that it reads as instructions, and the folders in which it finds skills. */
  instructions?(files: Tree): string[];
  skills?: RegExp;
  /** The files in its home that hold a conversation. */
  sessions?: RegExp;
  /** Writes its settings into the home, and gives what to run. */
  start(turn: Turn): { argv: string[]; env: Record<string, string> };
  read(finished: Finished, turn: Turn): Told;
}
