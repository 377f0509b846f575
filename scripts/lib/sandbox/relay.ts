// An agent's only way out. It holds the real key, meters each model call and stops when the budget is spent.
import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { type Connection, connectTo } from '../api/connection.ts';
import { type ApiReply, ReplyReader } from '../api/reply-reader.ts';
import type { Json } from '../api/stream.ts';
import { codeOf, messageOf } from '../errors.ts';
import { CallFailure, failureOf } from '../host/call-failure.ts';
import type { Mask } from '../host/secrets.ts';
import { tryJson } from '../records/parse.ts';
import type { Prices } from '../records/settings.ts';
import { addSpend, meter, type Spend } from '../records/spend.ts';
import { forward, tunnel } from './proxy.ts';
import { Waiting } from './waiting.ts';

export interface RelayOptions {
  /** What the agent's `/v1` stands for. */
  endpoint?: { url: string; key?: string };
  hosts: string[];
  /** The prices of a call that asks for this model. */
  pricesFor?(model: unknown): Prices | undefined;
  mask: Mask;
  waiting?: Waiting;
  /** Whether another model call may be made. */
  affords(): boolean;
  /** Sees the body of each model call. */
  onRequest?(body: string): void;
}

const MOST_BYTES = 64 * 2 ** 20;
/** The key is good for these alone, and not for the account's files or batches. */
const PAID = /^\/v1\/(responses(\/compact)?|messages|chat\/completions)$/, FREE = /^\/v1\/messages\/count_tokens$/;
/** These run at the provider, where no sandbox of ours can hold them. */
const REMOTE_TOOL = /^(web_search|web_fetch|mcp|file_search|code_interpreter|code_execution)/;
const NOT_PASSED =
  /^(host|connection|content-length|transfer-encoding|accept-encoding|authorization|x-api-key|proxy-.*)$/;

/** Codex also lists tools among its input. */
function reachesOut({ tools, input, mcp_servers, web_search_options }: Json): boolean {
  const listed = [tools, [input].flat().map((item) => [item?.tools, item?.additional_tools])].flat(3);
  const all = [listed, listed.map((tool) => tool?.tools)].flat(2);
  return Boolean(mcp_servers || web_search_options) || all.some((tool) => REMOTE_TOOL.test(String(tool?.type)));
}

function refuse(answer: ServerResponse, status: number, message: string): void {
  answer.writeHead(status, { 'content-type': 'application/json', 'x-should-retry': 'false' })
    .end(JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', message } }));
}

export class Relay {
  /** What the agent is given as its key. */
  readonly token = `sk-relay-${randomUUID()}`;
  readonly server = createServer({ requestTimeout: 0 }, (asked, answer) => {
    this.#serve(asked, answer).catch(() => answer.destroy());
  });
  readonly spend: Spend = {};
  readonly waiting: Waiting;
  /** The model that wrote the most, since agents give small jobs to a second one. */
  get model(): string | undefined {
    return [...this.#written].sort(([, a], [, b]) => b - a)[0]?.[0];
  }
  /** How the latest call ended. */
  last: { failure?: CallFailure; ended?: ApiReply['ended'] } = {};
  /** Whether any call was answered, and whether one was refused for the budget's sake. */
  hasAnswered = false;
  isSpent = false;
  readonly #options: RelayOptions;
  readonly #written = new Map<string, number>();
  readonly #sockets = new Set<Socket>();
  readonly #calls = new Set<Promise<void>>();
  #connection?: Promise<Connection>;
  /** The latest call, if making it again would only buy the same ending. */
  #settled?: string;

  constructor(options: RelayOptions) {
    this.#options = options;
    this.waiting = options.waiting ?? new Waiting();
    this.server.on('connect', (asked, socket, head) => tunnel(options.hosts, asked, socket, head));
    this.server.on('connection', (socket) => this.#sockets.add(socket.on('close', () => this.#sockets.delete(socket))));
  }

  async #serve(asked: IncomingMessage, answer: ServerResponse): Promise<void> {
    const { endpoint, hosts, affords, onRequest } = this.#options;
    // A client that sends everything to its proxy spells even our own address in full.
    const target = asked.url!.replace(`http://${asked.headers.host}`, ''), [path] = target.split('?');
    const hasToken = [asked.headers['x-api-key'], asked.headers.authorization].some((key) => key?.includes(this.token));
    if (!hasToken && !asked.url!.startsWith('/')) return forward(hosts, asked, answer);
    if (!endpoint || !hasToken || asked.method !== 'POST' || !(PAID.test(path) || FREE.test(path))) {
      return refuse(answer, 403, 'Only model calls, with the key that you were given, are relayed.');
    }
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of asked) if ((size += chunk.length) <= MOST_BYTES) chunks.push(chunk);
    const body = Buffer.concat(chunks).toString(), parsed = tryJson(body) as Json | undefined;
    if (!parsed || reachesOut(parsed)) return refuse(answer, 403, 'Send JSON, with no tool that runs at the provider.');
    if (PAID.test(path)) {
      if (body === this.#settled) return refuse(answer, 400, 'This call has ended for good, and is not made again.');
      this.isSpent ||= !affords();
      if (this.isSpent) return refuse(answer, 402, 'The budget is used up.');
      addSpend(this.spend, { calls: 1 });
      onRequest?.(JSON.stringify(parsed));
    }
    const inLine = PAID.test(path) ? this.waiting.begin(new URL(endpoint.url).origin) : undefined;
    const call = this.#call(target, asked, body, answer, inLine?.hear).then(({ reading, failure, hungUp }) => {
      const reply = reading?.end(this.#options.mask);
      // An agent that hangs up cuts the stream short, and that is no failure of the API's.
      const cause = failure ?? (hungUp && !reply?.body.error ? undefined : reply?.failure);
      inLine?.end(cause);
      if (inLine) this.#account(body, parsed.model, reply, cause);
      this.#calls.delete(call);
    });
    this.#calls.add(call);
    await call;
  }

  #account(body: string, asked: unknown, reply?: ApiReply, failure?: CallFailure): void {
    const { model, ended, spend } = reply ?? {};
    // A call that the server turned away cost nothing, and is not the agent's doing.
    const isTurnedAway = failure?.kind === 'limited' && !spend?.inputTokens;
    addSpend(
      this.spend,
      isTurnedAway ? { calls: -1 } : { ...meter(spend, this.#options.pricesFor?.(asked)), calls: undefined },
    );
    if (model) this.#written.set(model, (this.#written.get(model) ?? 0) + (spend?.outputTokens ?? 0));
    this.last = { ended, failure };
    this.#settled = ended || failure?.kind === 'error' || failure?.kind === 'filtered' ? body : undefined;
  }

  async #call(
    target: string,
    asked: IncomingMessage,
    body: string,
    answer: ServerResponse,
    onData = (): void => {},
  ): Promise<{ reading?: ReplyReader; failure?: CallFailure; hungUp?: true }> {
    const { endpoint, mask } = this.#options, { key } = endpoint!;
    const url = new URL(endpoint!.url), { pathname, searchParams } = new URL(target, url);
    url.pathname = url.pathname.replace(/\/+$/, '') + pathname.slice('/v1'.length);
    searchParams.forEach((value, name) => url.searchParams.set(name, value));
    const headers = Object.fromEntries(Object.entries(asked.headers).filter(([name]) => !NOT_PASSED.test(name)));
    if (key) {
      Object.assign(headers, asked.headers['x-api-key'] ? { 'x-api-key': key } : { authorization: `Bearer ${key}` });
    }

    const connection = await (this.#connection ??= connectTo(url));
    if (answer.destroyed) return { hungUp: true };
    return new Promise((resolve) => {
      let reading: ReplyReader | undefined;
      const broke = (error: unknown): void => {
        const kind = codeOf(error) === 'ECONNRESET' || reading ? 'transient' : 'unreachable';
        resolve({ reading, failure: new CallFailure(kind, `${url.origin}: ${messageOf(error) || codeOf(error)}`) });
        answer.destroy();
      };
      const onReply = (reply: IncomingMessage): void => {
        const status = reply.statusCode!;
        const passed = Object.fromEntries(Object.entries(reply.headers).filter(([name]) => !NOT_PASSED.test(name)));
        reply.on('error', broke);
        if (status >= 300) {
          // An error may quote the key.
          let text = '';
          reply.setEncoding('utf8').on('data', (part) => text += text.length < 2 ** 20 ? part : '').on('end', () => {
            resolve({ failure: failureOf(status, mask(text), reply.headers) });
            answer.writeHead(status, mask(passed)).end(mask(text));
          });
          return;
        }
        this.hasAnswered = true;
        reading = new ReplyReader();
        reply.on('data', onData).on('data', (chunk) => reading!.add(chunk)).on('end', () => resolve({ reading }));
        reply.pipe(answer.writeHead(status, mask(passed)));
      };
      const end = connection.post({ path: url.pathname + url.search, headers, body, onReply, onError: broke });
      answer.on('close', () => {
        resolve({ reading, hungUp: true });
        if (!answer.writableEnded) end();
      });
    });
  }

  /** Ends whatever is still open, and settles the account. */
  async close(): Promise<void> {
    this.server.close();
    for (const socket of this.#sockets) socket.destroy();
    await Promise.all(this.#calls);
    (await this.#connection)?.close();
  }
}
