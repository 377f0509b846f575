// The names in a program's text that could be those of files. It knows no language well, and errs towards more.

export interface Mentions {
  /** Paths and bare names, as written. */
  names: Set<string>;
  /** Endings such as `.txt`, with which a name may be built. */
  endings: Set<string>;
  listsFolders: boolean;
  writesFiles: boolean;
}

export const CODE =
  /\.([cm]?[jt]sx?|py|rb|(ba|z)?sh|pl|pm|php|lua|r|jl|go|rs|java|kt|exs?|c|h|cpp|cs|swift|awk|jq|jar|wasm|node|so|class)$/i;
/** In these languages a file is named in a string or an import. In any other, any word may name one. */
const QUOTES_ITS_PATHS = /\.([cm]?[jt]sx?|py|json)$|^#!.*\b(node|deno|bun|tsx|python[\d.]*)\b/;

const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.){0,2000}`/g;
const PYTHON_IMPORT = /^[ \t]*(?:from +[\w.]+ +)?import +(?:\([^)]*\)|[\w., *]+$|[\w., *]+(?=[#;]))/gm;
const PLACEHOLDER = /\$\{[^}]*\}|\$\w+|\{\w*\}|%s|\*+/g;
const WORD = /[\p{L}\p{N}_@~+./-]+/gu;
const LISTING = /readdir|readDir|listdir|scandir|iterdir|iter_modules|\bglob|\bwalk\(|\bDir[.[]|["']\.\/["'] *\+/;
const WRITING =
  /(append|write)(Text)?File|WriteStream|openSync|write_(text|bytes)|open\(.*["'][wax]\w?\+?["']|File\.write|\btee\b|sqlite|logging/;
const REDIRECTION = />>? *(?!\/dev\/)["'$\w./]/;

/** What a tool reads without being told to. */
const IMPLIED: [RegExp, string[]][] = [
  [/^(npm|npx|yarn|pnpm|bun|bunx)$/, ['package.json']],
  [/^(tsx|ts-node)$/, ['tsconfig.json']],
  [/^deno$/, ['deno.json', 'deno.jsonc', 'deno.lock']],
  [/^(make|just)$/, ['Makefile', 'justfile']],
  [/^(uv|poetry|pdm|pipenv)$/, ['pyproject.toml', 'uv.lock', 'poetry.lock', '.venv']],
  [/^cargo$/, ['Cargo.toml', 'Cargo.lock', 'src']],
  [/^go$/, ['go.mod', 'go.sum']],
  [/^bundle$/, ['Gemfile.lock']],
  [/^(dotenv|load_dotenv|dotenv\/config|loadEnvFile|bun)$/, ['.env']],
];

/** In a string of several words, only those that look like paths count, unless it starts like a command. */
function wordsOfString(literal: string): string[] {
  const text = literal.slice(1, -1), words = text.replace(PLACEHOLDER, ' ').match(WORD) ?? [];
  if (!/\s/.test(text.replace(PLACEHOLDER, '')) || /^(python[\d.]*|node|npx|npm|sh|bash|uv|make) /.test(text)) {
    return words;
  }
  return [text, ...words.filter((word) => /\w[./]\w|^\.+\//.test(word))];
}

/** `path` tells the language. The words of a command have none. */
export function mentionsIn(text: string, path = ''): Mentions {
  const isQuoted = QUOTES_ITS_PATHS.test(path) || QUOTES_ITS_PATHS.test(text.slice(0, text.indexOf('\n')));
  text = text.replace(/^#!.*/, '');
  const strings = text.match(STRING) ?? [];
  const words = isQuoted
    ? [
      ...strings.flatMap(wordsOfString),
      ...(text.match(PYTHON_IMPORT) ?? []).flatMap((line) => line.match(/\w+/g)!),
      ...text.match(/loadEnvFile/) ?? [],
    ]
    : [...strings.map((literal) => literal.slice(1, -1)), ...text.replace(PLACEHOLDER, ' ').match(WORD) ?? []];
  // Several interpreters and compilers take a folder of code as -Ifolder.
  const names = new Set(words.filter((word) => word.length < 300).map((word) => word.replace(/^-I/, '')));
  for (const [tool, files] of IMPLIED) {
    if (words.some((word) => tool.test(word))) files.forEach((file) => names.add(file));
  }
  return {
    names,
    endings: new Set(words.filter((word) => /^\.\w{1,8}$/.test(word))),
    listsFolders: LISTING.test(text) || /\.(go|java)$/.test(path) || (!isQuoted && /\bgo run\b|\/\*|\bls\b/.test(text)),
    writesFiles: WRITING.test(text) || (!isQuoted && REDIRECTION.test(text)),
  };
}
