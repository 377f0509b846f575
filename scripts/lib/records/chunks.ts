import { closeSync, openSync, type PathLike, readSync, writeFileSync } from 'node:fs';

const buffer = Buffer.allocUnsafe(2 ** 18);

/** Reads a file piece by piece. Each piece is overwritten by the next. */
export function eachChunk(path: PathLike, visit: (chunk: Buffer) => void): void {
  const fd = openSync(path, 'r');
  try {
    for (let size; (size = readSync(fd, buffer)) > 0;) visit(buffer.subarray(0, size));
  } finally {
    closeSync(fd);
  }
}

/** Node's own copy truncates the new file, which makes ext4 write it out at once: three times slower on a tree. */
export function copyNew(from: PathLike, to: PathLike, mode = 0o644): void {
  const fd = openSync(to, 'w', mode);
  try {
    eachChunk(from, (chunk) => writeFileSync(fd, chunk));
  } finally {
    closeSync(fd);
  }
}
