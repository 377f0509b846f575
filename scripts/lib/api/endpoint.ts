// One call to a model API.
import type { IncomingMessage } from 'node:http';
import { codeOf, messageOf } from '../errors.ts';
import { CallFailure, failureOf } from '../host/call-failure.ts';
import type { Host } from '../host/host.ts';
import { deadline, type QueuedCall, ServerQueue } from '../host/server-queue.ts';
import { LIMITS, mebibytes } from '../limits.ts';
import { answerSeconds } from '../records/plan.ts';
import { connectTo } from './connection.ts';
import { type ApiReply, ReplyReader } from './reply-reader.ts';

const UNREACHABLE = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|EPROTO)$|CERT|TLS|SSL/;
/** A stream wraps each token in an event, so it is far longer than its text. */
const STREAM_BYTES = 16 * LIMITS.outputBytes;
/** A server that does not stream is silent until it is done, so under a study's own limit it gets this many. */
const LIMITS_BEFORE_REPLY = 4;

export interface Endpoint {
  /** Throws a CallFailure unless the model itself ended the reply. */
  post(body: object, slowDown?: () => void): Promise<ApiReply>;
  close(): void;
}

export async function openEndpoint(
  base: string,
  path: string,
  given: Record<string, string>,
  host: Host,
): Promise<Endpoint> {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/+$/, '').replace(new RegExp(`(${path})?$`), path);
  const { post: send, close } = await connectTo(url), target = url.pathname + url.search;
  const headers = { 'content-type': 'application/json', ...given }, { design, mask } = host;
  const seconds = answerSeconds(design), queue = ServerQueue.of(url.origin);
  const grace = design.defaultTimeout ? 0 : (LIMITS_BEFORE_REPLY - 1) * seconds * 1000;

  const exchange = (body: string, inLine: QueuedCall): Promise<ApiReply> =>
    new Promise((resolve, reject) => {
      const started = performance.now(), reader = new ReplyReader();
      let heardAfter: number | undefined, size = 0, refusal = '';
      function fail(error: unknown): void {
        cancel();
        const kind = UNREACHABLE.test(codeOf(error) ?? '') ? 'unreachable' : 'transient';
        reject(
          error instanceof CallFailure
            ? error
            : new CallFailure(kind, `${url.origin}: ${messageOf(error) || codeOf(error)}`),
        );
        end();
      }
      function read(response: IncomingMessage): void {
        const status = response.statusCode!;
        response.on('error', fail).on('data', (chunk: Buffer) => {
          if ((size += chunk.length) > STREAM_BYTES) {
            return fail(new CallFailure('error', `the reply is over the limit of ${mebibytes(STREAM_BYTES)}`));
          }
          if (status >= 300) return void (refusal += size < 2 ** 20 ? chunk : '');
          heardAfter = performance.now() - started;
          inLine.hear();
          reader.add(chunk);
        }).on('end', () => {
          cancel();
          if (status >= 300) reject(failureOf(status, mask(refusal), response.headers));
          else resolve(reader.end(mask));
        });
      }
      const end = send({ path: target, headers, body, onReply: read, onError: fail });
      // A silent connection says nothing about the model, so it is retried and never scored.
      const silence = (): void =>
        fail(new CallFailure('silent', `${url.origin}: silent for longer than timeoutSeconds (${seconds})`));
      const cancel = deadline(seconds, silence, () =>
        heardAfter ?? Math.min(grace, performance.now() - started - seconds * 500) + inLine.waited());
    });

  async function post(body: object, slowDown?: () => void): Promise<ApiReply> {
    const inLine = queue.join(), reply = await exchange(JSON.stringify(body), inLine).finally(inLine.end);
    if (inLine.wasCrowded(seconds)) slowDown?.();
    if (reply.failure) throw reply.failure.withSpend(reply.spend);
    return reply;
  }
  return { post, close };
}
