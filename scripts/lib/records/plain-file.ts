import { lstatSync } from 'node:fs';
import { tampered } from '../errors.ts';

/** A run folder may come from a stranger, and a link or a device in it could lead anywhere. */
export function plainFile(path: string): string {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (!found || found.isFile() || found.isDirectory()) return path;
  throw tampered(`${path} is a link or a device; a run folder holds only plain files, so copy the real file in`);
}
