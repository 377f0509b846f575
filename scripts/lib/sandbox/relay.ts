// An agent's only way out. It holds the real key, meters each model call and stops when the budget is spent.
import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, request as http, type ServerResponse } from 'node:http';
import { request as https } from 'node:https';
import type { Socket } from 'node:net';
import { codeOf, messageOf } from '../errors.ts';
import { CallFailure, failureOf } from '../host/call-failure.ts';
import type { Mask } from '../host/secrets.ts';
import { tryJson } from '../records/parse.ts';
import type { Prices } from '../records/settings.ts';
import { addSpend, meter, type Spend } from '../records/spend.ts';
import { ReplyMeter } from './metering.ts';
import { forward, tunnel } from './proxy.ts';
import { Waiting } from './waiting.ts';

export interface RelayOptions {
  /** What the agent's `/v1` stands for. */
  endpoint?: { url: string; key?: string };
  hosts: string[];
  prices?: Prices;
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

function reachesOut(body: unknown): boolean {
  const { tools, mcp_servers, web_search_options } = body as Record<string, unknown>;
  return Boolean(mcp_servers || web_search_options) ||
    (Array.isArray(tools) && tools.some((tool) => REMOTE_TOOL.test(String(tool?.type))));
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
  last: { failure?: CallFailure; ended?: ReplyMeter['ended'] } = {};
  /** Whether any call was answered, and whether one was refused for the budget's sake. */
  hasAnswered = false;
  isSpent = false;
  readonly #options: RelayOptions;
  readonly #written = new Map<string, number>();
  readonly #sockets = new Set<Socket>();
  readonly #calls = new Set<Promise<void>>();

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
    const body = Buffer.concat(chunks).toString(), parsed = tryJson(body);
    if (!parsed || reachesOut(parsed)) return refuse(answer, 403, 'Send JSON, with no tool that runs at the provider.');
    if (PAID.test(path)) {
      this.isSpent ||= !affords();
      if (this.isSpent) return refuse(answer, 402, 'The budget is used up.');
      addSpend(this.spend, { calls: 1 });
      onRequest?.(JSON.stringify(parsed));
    }
    const inLine = PAID.test(path) ? this.waiting.begin(new URL(endpoint.url).origin) : undefined;
    const call = this.#call(target, asked, body, answer, inLine?.hear).then(({ reading, failure }) => {
      inLine?.end(failure);
      if (inLine) this.#account(reading, failure);
      this.#calls.delete(call);
    });
    this.#calls.add(call);
  }

  #account(reading?: ReplyMeter, failure?: CallFailure): void {
    // A call that the server turned away cost nothing, and is not the agent's doing.
    if (!reading && failure?.kind === 'limited') addSpend(this.spend, { calls: -1 });
    const used = !reading && failure?.kind === 'limited' ? {} : meter(reading?.end(), this.#options.prices),
      { model, error, ended } = reading ?? {};
    addSpend(this.spend, { ...used, calls: undefined });
    if (model) this.#written.set(model, (this.#written.get(model) ?? 0) + (used.outputTokens ?? 0));
    this.last = { ended, failure: error ? failureOf(502, this.#options.mask(error)) : failure };
  }

  #call(
    target: string,
    asked: IncomingMessage,
    body: string,
    answer: ServerResponse,
    onData = (): void => {},
  ): Promise<{ reading?: ReplyMeter; failure?: CallFailure }> {
    const { endpoint, mask } = this.#options, { key } = endpoint!;
    const url = new URL(endpoint!.url), { pathname, searchParams } = new URL(target, url);
    url.pathname = url.pathname.replace(/\/+$/, '') + pathname.slice('/v1'.length);
    searchParams.forEach((value, name) => url.searchParams.set(name, value));
    const headers = Object.fromEntries(Object.entries(asked.headers).filter(([name]) => !NOT_PASSED.test(name)));
    if (key) {
      Object.assign(headers, asked.headers['x-api-key'] ? { 'x-api-key': key } : { authorization: `Bearer ${key}` });
    }

    return new Promise((resolve) => {
      let reading: ReplyMeter | undefined;
      const broke = (error: unknown): void => {
        const kind = codeOf(error) === 'ECONNRESET' || reading ? 'transient' : 'unreachable';
        resolve({ reading, failure: new CallFailure(kind, `${url.origin}: ${messageOf(error) || codeOf(error)}`) });
        answer.destroy();
      };
      const call = (url.protocol === 'https:' ? https : http)(url, { method: 'POST', headers }, (reply) => {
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
        reading = new ReplyMeter(/event-stream/.test(reply.headers['content-type'] ?? ''));
        reply.on('data', onData).on('data', (chunk) => reading!.add(chunk)).on('end', () => resolve({ reading }));
        reply.pipe(answer.writeHead(status, mask(passed)));
      });
      // The agent hanging up is no failure of the API's.
      answer.on('close', () => {
        resolve({ reading });
        if (!answer.writableEnded) call.destroy();
      });
      call.on('error', broke).end(body);
    });
  }

  /** Ends whatever is still open, and settles the account. */
  async close(): Promise<void> {
    this.server.close();
    for (const socket of this.#sockets) socket.destroy();
    await Promise.all(this.#calls);
  }
}
