import { createHash, type Hash } from 'node:crypto';
import { canonical, checksumOf, feed, longOpening, stamp } from './canonical.ts';
import type { Frozen } from './plan.ts';

export interface Header {
  format: string;
  /** The hash of the artifact that this one was made from. */
  input: string;
  method?: string;
  exploratory?: unknown;
}

/** Turns records into the lines of a JSONL artifact: a header, records that each vouch for the last, and a seal. */
export class Chain {
  lines = 0;
  last = '';
  digest: Hash = createHash('sha256');

  #link(...parts: string[]): void {
    this.last = checksumOf(parts[0]);
    this.lines++;
    for (const part of parts) feed(this.digest, part);
  }

  /**
   * "plan" sorts after the header's other keys, so the plan's own bytes can be put in and cut out again.
   * The line comes in parts, since joining them would copy the whole plan.
   */
  header(header: Header, { text }: Frozen): string[] {
    const fields = `${canonical(header).slice(1, -1)},"plan":`;
    const parts = [longOpening(this.last, fields, text, '}'), fields, text, '}\n'];
    this.#link(...parts);
    return parts;
  }

  record(record: object): string {
    const line = `${stamp(canonical(record), this.last)}\n`;
    this.#link(line);
    return line;
  }

  /** A chain that goes on from where this one is now. */
  fork(): Chain {
    return Object.assign(new Chain(), { lines: this.lines, last: this.last, digest: this.digest.copy() });
  }

  /** The hash of every byte so far. */
  get hash(): string {
    return this.digest.copy().digest('hex');
  }

  seal(): string {
    return this.record({ type: 'seal', lines: this.lines, sha256: this.hash });
  }
}
