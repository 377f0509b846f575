import type { Readable } from 'node:stream';

/** Splits at newlines only: Deno's readline also splits at U+2028, which JSON may hold. */
export async function* lines(stream: Readable): AsyncGenerator<string, undefined> {
  let rest = '';
  for await (const chunk of stream.setEncoding('utf8')) {
    const parts: string[] = chunk.split('\n');
    parts[0] = rest + parts[0];
    rest = parts.pop()!;
    yield* parts;
  }
}
