// The relay's second job: an HTTP proxy to the hosts that a study lists, and to no others.
import { type IncomingMessage, request, type ServerResponse } from 'node:http';
import { connect } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';

const REFUSAL = 'This host is not reachable from here.\n';

/** An entry without a port stands for the web's two. */
export function isListed(hosts: string[], hostname: string, port: number): boolean {
  return hosts.some((entry) => {
    const [name, only] = entry.split(':');
    const isHost = name.startsWith('*.') ? hostname.endsWith(name.slice(1)) : hostname === name;
    return isHost && (only ? port === Number(only) : port === 80 || port === 443);
  });
}

export function tunnel(hosts: string[], { url }: IncomingMessage, near: Duplex, head: Buffer): void {
  const [, hostname = '', port] = /^([a-z\d.-]+):(\d+)$/.exec(url!.toLowerCase()) ?? [];
  near.on('error', () => {});
  if (!isListed(hosts, hostname, Number(port))) return void near.end(`HTTP/1.1 403 Forbidden\r\n\r\n${REFUSAL}`);
  const far = connect(Number(port), hostname, () => {
    near.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    far.write(head);
    near.pipe(far).pipe(near);
  }).on('error', () => near.destroy());
  near.on('close', () => far.destroy());
}

export function forward(hosts: string[], asked: IncomingMessage, answer: ServerResponse): void {
  const url = URL.canParse(asked.url!) ? new URL(asked.url!) : undefined;
  if (url?.protocol !== 'http:' || !isListed(hosts, url.hostname, Number(url.port || 80))) {
    return void answer.writeHead(403).end(REFUSAL);
  }
  const headers = { ...asked.headers, host: url.host };
  const call = request(url, { method: asked.method, headers, agent: false }, (reply) => {
    pipeline(reply, answer.writeHead(reply.statusCode!, reply.headers), () => {});
  }).on('error', () => answer.destroy());
  answer.on('close', () => call.destroy());
  asked.pipe(call);
}
