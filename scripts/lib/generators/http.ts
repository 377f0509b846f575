// One JSON call to a model API, and what its failures mean. node:http costs a third of fetch's CPU for each call,
// and has no fixed limit on how long a slow model may think.
import type { IncomingHttpHeaders } from 'node:http';
import { urlToHttpOptions } from 'node:url';
import { codeOf, messageOf } from '../errors.ts';
import { LIMITS, mebibytes } from '../limits.ts';
import { tryJson } from '../records/parse.ts';
import type { Site } from '../host/host.ts';
import { clip } from '../words.ts';
import { CallFailure } from './types.ts';

const OUT_OF_CREDIT = /insufficient_quota|credit.balance|spend_limit|usage.limit|billing_error/i;
const BAD_SETTING =
  /model_not_found|unsupported_(parameter|value)|unknown_parameter|invalid.model|not a valid model|model.{0,80}(not found|does not exist)/i;
const UNREACHABLE = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|EPROTO)$|CERT|TLS|SSL/;
const LONGEST_WAIT_MS = 10 * 60_000;

function retryAfter(headers: IncomingHttpHeaders): number | undefined {
  const given = headers['retry-after'] || 'none';
  const waits = [Number(headers['retry-after-ms'] || NaN), Number(given) * 1000];
  return [...waits, /[a-z]/i.test(given) ? Date.parse(given) - Date.now() : NaN].find((wait) => wait >= 0);
}

/** Sorts an API's error into what to do about it. */
export function failureOf(status: number, text: string, headers: IncomingHttpHeaders = {}): CallFailure {
  const error = (tryJson(text) as { error?: { message?: unknown } } | undefined)?.error;
  const said = `HTTP ${status}: ${clip(typeof error?.message === 'string' ? error.message : text.trim(), 300)}`;
  const fatal = (remedy: string): CallFailure => new CallFailure('fatal', `${said}; ${remedy}`);
  if (status === 402 || OUT_OF_CREDIT.test(text)) return fatal('the account is out of credit or quota, so add some');
  if (status === 401 || (status === 403 && !/moderat|flagged/i.test(text))) {
    return fatal('check the key in the variable that apiKeyEnv names');
  }
  if (status < 400 || status === 404 || status === 405 || (status === 400 && BAD_SETTING.test(text))) {
    return fatal("check the generator's model, baseUrl and settings");
  }
  const advice = headers['x-should-retry'];
  const again = advice ? advice === 'true' : status >= 500 || [408, 409, 429].includes(status);
  if (!again) return new CallFailure('error', said);
  const waitMs = retryAfter(headers);
  if (waitMs! > LONGEST_WAIT_MS) return fatal(`the API asks for a wait of ${Math.ceil(waitMs! / 60_000)} minutes`);
  return new CallFailure(status === 429 || status === 529 ? 'limited' : 'transient', said, { waitMs });
}

export interface Endpoint {
  post(body: object): Promise<unknown>;
  close(): void;
}

export async function openEndpoint(
  base: string,
  path: string,
  headers: Record<string, string>,
  site: Site,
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
  const seconds = site.design.timeoutSeconds;

  const exchange = (body: string): Promise<[number, string, () => IncomingHttpHeaders]> =>
    new Promise((resolve, reject) => {
      const fail = (error: unknown): void => {
        clearTimeout(timer);
        const kind = UNREACHABLE.test(codeOf(error) ?? '') ? 'unreachable' : 'transient';
        const cause = messageOf(error) || codeOf(error);
        reject(error instanceof CallFailure ? error : new CallFailure(kind, `${url.origin}: ${cause}`));
        call.destroy();
      };
      const call = request(options, (response) => {
        const chunks: Buffer[] = [];
        let size = 0;
        response.on('error', fail).on('data', (chunk: Buffer) => {
          if ((size += chunk.length) <= LIMITS.outputBytes) chunks.push(chunk);
          else fail(new CallFailure('error', `the reply is over the limit of ${mebibytes(LIMITS.outputBytes)}`));
        }).on('end', () => {
          clearTimeout(timer);
          resolve([response.statusCode!, Buffer.concat(chunks).toString(), () => response.headers]);
        });
      });
      // A silent connection says nothing about the model, so it is retried and never scored.
      const timer = setTimeout(
        () => fail(new CallFailure('silent', `${url.origin}: no reply within timeoutSeconds (${seconds})`)),
        seconds * 1000,
      );
      call.on('error', fail).end(body);
    });

  async function post(body: object): Promise<unknown> {
    const [status, text, headers] = await exchange(JSON.stringify(body));
    if (status >= 300) throw failureOf(status, site.mask(text), headers());
    const reply = tryJson(text) as { error?: { code?: unknown } } | undefined;
    if (!reply) throw new CallFailure('transient', `the reply is not JSON: ${clip(site.mask(text), 200)}`);
    // Gateways report a provider's failure inside a 200.
    if (reply.error) throw failureOf(Number(reply.error.code) >= 400 ? Number(reply.error.code) : 502, site.mask(text));
    return reply;
  }
  return { post, close: () => agent.destroy() };
}
