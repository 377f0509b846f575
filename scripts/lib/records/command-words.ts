// How a planned command names the study's files and programs.

/** A pinned file of the study, as a word of a planned command spells it. */
export const STUDY_FILE = /^(--[\w-]+=)?\{\{study\}\}\/([^{}]+)$/;

export const studyFilesIn = (command: string[] = []): string[] =>
  command.flatMap((word) => STUDY_FILE.exec(word)?.[2] ?? []);

/** The same for a command that may hold a shell line. */
export const studyFilesInShell = (command: string[] = []): string[] =>
  studyFilesIn(command.flatMap((word) => STUDY_FILE.test(word) && !/\s/.test(word) ? word : word.split(/[\s;&|'"]+/)));

export const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

/** The names of the programs and the study's files that some settings mention. */
export const namedBy = (settings: unknown): Set<string> =>
  new Set(stringsIn(settings).flatMap((word) => [word, word.replace(/^(--[\w-]+=)?(\{\{study\}\}\/)?/, '')]));

export const only = <T>(record: Record<string, T>, keep: (name: string, value: T) => boolean): Record<string, T> =>
  Object.fromEntries(Object.entries(record).filter(([name, value]) => keep(name, value)));
