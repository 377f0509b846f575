import { createHash, type Hash } from 'node:crypto';
import { canonical, checksumOf, feed, stamp } from './canonical.ts';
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

  #link(json: string): string {
    const line = `${stamp(json, this.last)}\n`;
    this.last = checksumOf(line);
    this.lines++;
    feed(this.digest, line);
    return line;
  }

  /** "plan" sorts after the header's other keys, so the plan's own bytes can be put in and cut out again. */
  header(header: Header, { text }: Frozen): string {
    return this.#link(`${canonical(header).slice(0, -1)},"plan":${text}}`);
  }

  record(record: object): string {
    return this.#link(canonical(record));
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
