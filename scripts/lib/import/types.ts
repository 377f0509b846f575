import type { Case } from '../records/plan.ts';
import type { Row } from '../records/rows.ts';

/** One attempt, as another tool recorded it. */
export interface ImportedRow {
  place: string;
  case: string;
  /** The arm's name, or its position in the source's `arms`. */
  arm: string | number;
  /** Only its order matters, so it may count from 0 or be a seed. */
  repeat: number;
  /** From 0 to 1. An attempt that was not scored has none. */
  score?: number;
  /** The tool planned this attempt and never made it. */
  missing?: true;
  /** Set if its arm lacks the skill, which makes that arm the baseline. */
  isBare?: boolean;
  stratum?: string;
  about?: Pick<Case, 'vars' | 'key'>;
  more?: Partial<Pick<Row, 'answer' | 'error' | 'model' | 'spend'>>;
}

export interface Source {
  /** What kind of file it is, in words that follow "imported from". */
  kind: string;
  /** For a tool that does not name its arms: the two things that may tell each from the others. */
  arms?: [string, string][];
  /** Sentences for the report's limits. They are complete once the results have been read. */
  limits?: string[];
  /** The files that were read, if it is a folder. */
  files?: string[];
  results: Iterable<ImportedRow> | AsyncIterable<ImportedRow>;
}

export interface ImportedFile {
  path: string;
  isFolder: boolean;
  /** In small letters, with its dot. */
  extension: string;
  /** The contents of a .json file, unless they are a list. */
  json?: Record<string, unknown>;
}

export interface Importer {
  /** What it reads, in words that follow "this is not". */
  name: string;
  /** No two importers recognise the same file. */
  recognises(file: ImportedFile): boolean;
  open(file: ImportedFile, options: ReadOptions): Source | Promise<Source>;
}

export interface ReadOptions {
  /** The column, field or scorer that holds the score. */
  score?: string;
}
