// The way to one server: kept alive, and through the proxy that HTTP_PROXY, HTTPS_PROXY and NO_PROXY ask for.
import type { Agent, ClientRequest, IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { urlToHttpOptions } from 'node:url';
import { getProxyForUrl } from 'proxy-from-env';
import { badInput } from '../errors.ts';

export interface Connection {
  post(path: string, headers: OutgoingHttpHeaders, onReply: (reply: IncomingMessage) => void): ClientRequest;
  close(): void;
}

async function proxyAgent(proxy: string, isSecure: boolean): Promise<Agent> {
  if (!/^https?:/.test(proxy) || !URL.canParse(proxy)) {
    throw badInput(
      'the proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY is not an http(s) address; change it, or list the server in NO_PROXY',
    );
  }
  return isSecure
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, { keepAlive: true })
    : new (await import('http-proxy-agent')).HttpProxyAgent(proxy, { keepAlive: true });
}

/** node:http costs a third of fetch's CPU for each call, starts at once, and has no limit of its own on a slow reply. */
export async function connectTo(url: URL): Promise<Connection> {
  const isSecure = url.protocol === 'https:', proxy = getProxyForUrl(url.href);
  const { Agent, request } = isSecure ? await import('node:https') : await import('node:http');
  const agent = proxy ? await proxyAgent(proxy, isSecure) : new Agent({ keepAlive: true });
  const { protocol, hostname, port } = urlToHttpOptions(url);
  return {
    post: (path, headers, onReply) =>
      request({ protocol, hostname, port, path, method: 'POST', agent, headers }, onReply),
    close: () => agent.destroy(),
  };
}
