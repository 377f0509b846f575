import { once } from 'node:events';
import type { Terminal } from '../../cli/command.ts';
import { EXIT, messageOf, UserError } from '../../errors.ts';
import { ACTIONS, type Arguments, perform } from './actions.ts';
import type { Desk } from './session.ts';
import type { Office } from './served-run.ts';

/** Reopening the rows for every call would take time in the square of their number. */
const KEEP_OPEN_MS = 100;

interface Call {
  work(desk: Desk): Promise<object>;
  resolve(result: object): void;
  reject(error: unknown): void;
}

/** Takes calls one at a time, keeping the desk open for as long as they keep coming. */
class Line {
  readonly #office: Office;
  readonly #calls: Call[] = [];
  #wake = (): void => {};
  serving?: Promise<void>;

  constructor(office: Office) {
    this.#office = office;
  }

  join(work: Call['work']): Promise<object> {
    return new Promise((resolve, reject) => {
      this.#calls.push({ work, resolve, reject });
      this.#wake();
      this.serving ??= this.#serve();
    });
  }

  async #next(): Promise<Call | undefined> {
    if (!this.#calls.length) {
      let timer;
      await new Promise<void>((resolve) => timer = setTimeout(this.#wake = resolve, KEEP_OPEN_MS));
      clearTimeout(timer);
    }
    return this.#calls.shift();
  }

  async #serve(): Promise<void> {
    while (this.#calls.length) {
      await this.#office.withDesk(async (desk) => {
        for (let call; (call = await this.#next());) await call.work(desk).then(call.resolve, call.reject);
      }).catch((error) => this.#calls.splice(0).forEach(({ reject }) => reject(error)));
    }
    this.serving = undefined;
  }
}

/** Serves the actions as MCP tools until the client leaves. */
export async function serveMcp(office: Office, { io, say }: Terminal): Promise<void> {
  const { McpServer, serveStdio } = await import('../../parts/mcp-server.ts');
  const line = new Line(office);
  const tool = (name: string) => async (given: unknown) => {
    const text = (value: string) => [{ type: 'text' as const, text: value }];
    try {
      return { content: text(JSON.stringify(await line.join((desk) => perform(desk, name, given as Arguments)))) };
    } catch (error) {
      // Only a refusal is meant for the agent. Anything else could name the study's files.
      if (error instanceof UserError && error.exitCode === EXIT.input) {
        return { content: text(error.message), isError: true };
      }
      say(messageOf(error));
      return { content: text("The call failed; the reason is in the server's log."), isError: true };
    }
  };
  serveStdio(() => {
    const instructions =
      'Call tasks, and submit an answer to each. If tasks have rounds left, then use feedback and give each a final answer.';
    const server = new McpServer({ name: 'armslength', version: '1' }, { instructions });
    for (const [name, { description, input }] of Object.entries(ACTIONS)) {
      server.registerTool(name, { description, inputSchema: input }, tool(name));
    }
    return server;
  });
  await once(io.stdin, 'end');
  await line.serving;
}
