import { createHash, hash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';
import { configure } from 'safe-stable-stringify';

/** RFC 8785 JSON: sorted keys, no spaces, shortest numbers. */
export const canonical = configure({}) as (value: unknown) => string;

export const sha256 = (data: string | Uint8Array): string => hash('sha256', data);

const chunk = Buffer.allocUnsafe(2 ** 18);

export function hashFile(path: string): string {
  const digest = createHash('sha256');
  const fd = openSync(path, 'r');
  try {
    for (let size; (size = readSync(fd, chunk)) > 0;) digest.update(chunk.subarray(0, size));
  } finally {
    closeSync(fd);
  }
  return digest.digest('hex');
}

// Every stored object opens with a checksum of itself and of the line before it. "#" sorts first, so the text stays
// canonical, and the checksum can be cut off and checked without parsing.
const OPENING = '{"#":"';
const BODY_AT = OPENING.length + 16 + 2;

const withChecksum = (body: string, previous: string): string =>
  `${OPENING}${sha256(previous + body).slice(0, 16)}",${body}`;

export const checksumOf = (text: string): string => text.slice(OPENING.length, BODY_AT - 2);

/** Adds the checksum to an object's canonical text. */
export const stamp = (text: string, previous = ''): string => withChecksum(text.slice(1), previous);

export const isIntact = (text: string, previous = ''): boolean =>
  text.startsWith(`${OPENING}${sha256(previous + text.slice(BODY_AT)).slice(0, 16)}",`);
