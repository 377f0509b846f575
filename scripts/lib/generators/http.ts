// One JSON call to a model API. node:http costs a third of fetch's CPU for each call,
// and has no fixed limit on how long a slow model may think.
import type { IncomingHttpHeaders } from 'node:http';
import { urlToHttpOptions } from 'node:url';
import * as z from 'zod';
import { codeOf, messageOf } from '../errors.ts';
import { CallFailure, failureOf } from '../host/call-failure.ts';
import type { Host } from '../host/host.ts';
import { deadline, type QueuedCall, ServerQueue } from '../host/server-queue.ts';
import { LIMITS, mebibytes } from '../limits.ts';
import { tryJson } from '../records/parse.ts';
import { answerSeconds } from '../records/plan.ts';
import { endpoint, text } from '../records/settings.ts';
import { clip } from '../words.ts';
import type { Generator, GeneratorFacts } from './types.ts';

/** The settings that every model API takes. */
export const HttpSettings = z.strictObject({
  type: z.string(),
  ...endpoint,
  model: text,
  temperature: z.number().min(0).optional(),
  topP: z.number().min(0).max(1).optional(),
  maxTokens: z.int().positive().optional(),
  /** Sent as they are, in the request's body. */
  params: z.record(z.string(), z.unknown()).optional(),
  /** How many model calls one answer may take when the arm has MCP servers. */
  maxTurns: z.int().positive().max(1000).optional(),
});

/** A vendor's usual key goes only to the vendor's own address. */
export const keyVariableOf = (
  { apiKeyEnv, baseUrl }: { apiKeyEnv?: string; baseUrl?: string },
  vendorKey?: string,
): string | undefined => apiKeyEnv ?? (baseUrl ? undefined : vendorKey);

/** The facts that hold for every model API. */
export const httpFacts = (
  settings: z.infer<typeof HttpSettings>,
): Omit<GeneratorFacts, 'version' | 'keyVariable' | 'open'> => ({
  command: undefined,
  answers: 'live',
  recording: undefined,
  workspace: undefined,
  mcp: { maxTurns: settings.maxTurns },
  needsPrices: true,
  maxTokens: settings.maxTokens,
  canJudge: true,
  pin: () => settings,
});

/** A count or a cost in a reply. One that makes no sense is unknown, and does not spoil the answer. */
export const reportedAmount = z.number().min(0).nullish().catch(undefined);

const UNREACHABLE = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|EPROTO)$|CERT|TLS|SSL/;

export interface Endpoint {
  post(body: object, slowDown?: () => void): Promise<unknown>;
  close(): void;
}

export async function openEndpoint(
  base: string,
  path: string,
  headers: Record<string, string>,
  host: Host,
): Promise<Endpoint> {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/+$/, '').replace(new RegExp(`(${path})?$`), path);
  const { Agent, request } = url.protocol === 'https:' ? await import('node:https') : await import('node:http');
  const agent = new Agent({ keepAlive: true });
  const { protocol, hostname, port, path: target } = urlToHttpOptions(url);
  const options = {
    protocol,
    hostname,
    port,
    path: target,
    method: 'POST',
    agent,
    headers: { 'content-type': 'application/json', ...headers },
  };
  const seconds = answerSeconds(host.design), queue = ServerQueue.of(url.origin);

  const exchange = (body: string, inLine: QueuedCall): Promise<[number, string, () => IncomingHttpHeaders]> =>
    new Promise((resolve, reject) => {
      const fail = (error: unknown): void => {
        cancel();
        const kind = UNREACHABLE.test(codeOf(error) ?? '') ? 'unreachable' : 'transient';
        const cause = messageOf(error) || codeOf(error);
        reject(error instanceof CallFailure ? error : new CallFailure(kind, `${url.origin}: ${cause}`));
        call.destroy();
      };
      const call = request(options, (response) => {
        const chunks: Buffer[] = [];
        let size = 0;
        response.on('error', fail).on('data', (chunk: Buffer) => {
          if (response.statusCode! < 300) inLine.hear();
          if ((size += chunk.length) <= LIMITS.outputBytes) chunks.push(chunk);
          else fail(new CallFailure('error', `the reply is over the limit of ${mebibytes(LIMITS.outputBytes)}`));
        }).on('end', () => {
          cancel();
          resolve([response.statusCode!, Buffer.concat(chunks).toString(), () => response.headers]);
        });
      });
      // A silent connection says nothing about the model, so it is retried and never scored.
      const silence = (): void =>
        fail(new CallFailure('silent', `${url.origin}: no reply within timeoutSeconds (${seconds})`));
      const cancel = deadline(seconds, silence, inLine.waited);
      call.on('error', fail).end(body);
    });

  async function post(body: object, slowDown?: () => void): Promise<unknown> {
    const inLine = queue.join();
    const [status, text, headers] = await exchange(JSON.stringify(body), inLine).finally(inLine.end);
    if (inLine.wasCrowded(seconds)) slowDown?.();
    if (status >= 300) throw failureOf(status, host.mask(text), headers());
    const reply = tryJson(text) as { error?: { code?: unknown } } | undefined;
    if (!reply) throw new CallFailure('transient', `the reply is not JSON: ${clip(host.mask(text), 200)}`);
    // Gateways report a provider's failure inside a 200.
    if (reply.error) throw failureOf(Number(reply.error.code) >= 400 ? Number(reply.error.code) : 502, host.mask(text));
    return reply;
  }
  return { post, close: () => agent.destroy() };
}

/** Asks for a reply of the given form, and from then on without it if the server turns out not to know that. */
export function withOptionalSchema(generate: Generator['generate']): Generator['generate'] {
  let isKnown = true;
  return async (request) => {
    if (!request.schema) return await generate(request);
    try {
      return await generate(isKnown ? request : { ...request, schema: undefined });
    } catch (error) {
      if (
        !(error instanceof CallFailure) ||
        !/response.format|json.schema|output.(config|format)|structured.output|grammar/i.test(error.message)
      ) throw error;
      isKnown = false;
      return await generate({ ...request, schema: undefined });
    }
  };
}
