import { createHash, type Hash, hash } from 'node:crypto';
import { configure } from 'safe-stable-stringify';
import { eachChunk } from './chunks.ts';

/** RFC 8785 JSON: sorted keys, no spaces, shortest numbers. */
export const canonical = configure({}) as (value: unknown) => string;

/** The same for an object with long lists. Joining them in batches keeps V8 from holding every small piece to the end. */
export function canonicalLong(object: Record<string, unknown>): string {
  const pieces: string[] = [];
  for (const name of Object.keys(object).filter((name) => object[name] !== undefined).sort()) {
    const value = object[name];
    pieces.push(`${pieces.length ? ',' : ''}${JSON.stringify(name)}:`);
    if (!Array.isArray(value) || !value.length) {
      pieces.push(canonical(value));
      continue;
    }
    for (let at = 0; at < value.length; at += 1000) {
      pieces.push(at ? ',' : '[', value.slice(at, at + 1000).map((item) => canonical(item)).join());
    }
    pieces.push(']');
  }
  return ['{', ...pieces, '}'].join('');
}

export const sha256 = (data: string | Uint8Array): string => hash('sha256', data);

const PIECE = 2 ** 16;

export function hashFile(path: string): string {
  const digest = createHash('sha256');
  eachChunk(path, (chunk) => digest.update(chunk));
  return digest.digest('hex');
}

// Every stored object opens with a checksum of itself and of the line before it. "#" sorts first, so the text stays
// canonical, and the checksum can be cut off and checked without parsing.
const OPENING = '{"#":"';
const BODY_AT = OPENING.length + 16 + 2;

/** Feeds a text that may be as long as a plan to a hash, without copying it whole. */
export function feed(digest: Hash, text: string | Buffer): Hash {
  if (typeof text !== 'string') return digest.update(text);
  for (let from = 0, to; from < text.length; from = to) {
    to = from + PIECE + Number(text.codePointAt(from + PIECE - 1)! > 0xffff);
    digest.update(text.slice(from, to));
  }
  return digest;
}

export const hashLong = (...parts: (string | Buffer)[]): string =>
  parts.reduce(feed, createHash('sha256')).digest('hex');

/** What replaces the opening brace of an object whose remaining text is in `parts`. */
export const longOpening = (previous: string, ...parts: (string | Buffer)[]): string =>
  `${OPENING}${hashLong(previous, ...parts).slice(0, 16)}",`;

function opening(previous: string, body: string | Buffer): string {
  if (typeof body !== 'string' || body.length >= PIECE) return longOpening(previous, body);
  return `${OPENING}${sha256(previous + body).slice(0, 16)}",`;
}

export const checksumOf = (text: string): string => text.slice(OPENING.length, BODY_AT - 2);

/** Adds the checksum to an object's canonical text. */
export function stamp(text: string, previous = ''): string {
  const body = text.slice(1);
  return opening(previous, body) + body;
}

export const isIntact = (text: string | Buffer, previous = ''): boolean =>
  String(text.slice(0, BODY_AT)) === opening(previous, text.slice(BODY_AT));
