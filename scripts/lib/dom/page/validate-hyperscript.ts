// The hyperscript validator. It runs in the page, because it uses the parser of the build under test.
import { type Diagnostic, type Feedback, rejected } from '../feedback.ts';
import { describe } from './result.ts';

type Token = { start: number; end: number; value: string };
type ParseError = { message: string; line?: number | null; column?: number | null; token?: Token };
type Syntax = {
  type?: string;
  name?: string;
  displayName?: string;
  errors?: ParseError[];
  features?: Syntax[];
  events?: { on: string }[];
  args?: Record<string, unknown>;
  start?: Syntax;
  next?: Syntax;
  startToken?: Token;
  endToken?: Token;
  [part: string]: unknown;
};
export type Hyperscript = { parse(source: string): Syntax; processNode(root: Element): void };

export const NOT_EVENTS = /^(on(click|input|change|submit|key\w+)|hover|doubleclick|tap|enter|escape)$/i;
const BRANCHES = {
  trueBranch: 'then',
  falseBranch: 'else',
  loop: 'do',
  errorHandler: 'catch',
  finallyHandler: 'finally',
};
const ERROR_CODES: [RegExp, string][] = [
  [/unterminated/i, 'unterminated'],
  [/<<<EOF>>>/, 'unexpected-end'],
  [/^unexpected/i, 'unexpected-token'],
  [/^expected/i, 'expected-token'],
];

const error = (code: string, message: string): Diagnostic => ({ severity: 'error', code, message });
const warning = (code: string, message: string): Diagnostic => ({ severity: 'warning', code, message });

function syntaxError({ message, line, column }: ParseError): Diagnostic {
  const code = ERROR_CODES.find(([pattern]) => pattern.test(message))?.[1] ?? 'syntax';
  const place = line ? `line ${line}, column ${(column ?? 0) + 1}: ` : '';
  return error(code, place + message.replaceAll('<<<EOF>>>', 'end of input'));
}

function* commands(first?: Syntax): Generator<Syntax> {
  const seen = new Set<Syntax>();
  for (let command = first; command && !seen.has(command); command = command.next) {
    seen.add(command);
    if (!/^(implicitReturn|emptyCommandList)/.test(command.type ?? '')) yield command;
  }
}

function outline(features: Syntax[], source: string): string {
  const lines: string[] = [];
  const seen = new Set<Syntax>();
  const text = (node: Syntax, end = node.endToken?.end) =>
    node.startToken ? source.slice(node.startToken.start, end).replace(/\s+/g, ' ').trim() : '';
  const roles = (command: Syntax) =>
    Object.entries(command.args ?? {}).flatMap(([role, value]) =>
      ([value].flat() as (Syntax | null)[]).flatMap((part) =>
        part?.type && text(part) ? [`${role} = ${part.type} ${text(part)}`] : []
      )
    );
  const branches = (command: Syntax, indent: string) => {
    const node = command.repeatLoopCommand as Syntax ?? command;
    for (const [part, label] of Object.entries(BRANCHES)) {
      if (commands(node[part] as Syntax).next().done) continue;
      lines.push(`${indent}${label}`);
      block(node[part] as Syntax, `${indent}  `);
    }
  };
  const block = (first: Syntax | undefined, indent: string) => {
    for (const command of commands(first)) {
      if (seen.has(command)) return;
      seen.add(command);
      const inner = (command.trueBranch ?? (command.repeatLoopCommand as Syntax)?.loop) as Syntax | undefined;
      const head = text(command, inner?.startToken?.start) || command.type;
      const parts = roles(command);
      if (head) lines.push(`${indent}${head}${parts.length ? `  [${parts.join('; ')}]` : ''}`);
      branches(command, `${indent}  `);
    }
  };
  for (const feature of features) {
    const first = commands(feature.start).next().value;
    lines.push(text(feature, first?.startToken?.start) || feature.displayName || 'feature');
    block(feature.start, '  ');
    branches(feature, '');
  }
  return lines.join('\n');
}

function* warnings(features: Syntax[], source: string): Generator<Diagnostic> {
  for (const [index, feature] of features.entries()) {
    if (!feature.events) continue;
    const before = source.slice(0, feature.startToken?.start);
    if (index > 0 && !/(\n|\bend)\s*$/.test(before)) {
      yield warning(
        'accidental-handler',
        `"${feature.displayName}" starts a second event handler in the middle of a line; to name a target, ` +
          'use "to", "from" or "into", and otherwise put "end" before it',
      );
    }
    if (commands(feature.start).next().done) {
      yield warning('empty-handler', `"${feature.displayName}" has no commands, so it does nothing`);
    }
    for (const { on } of feature.events) {
      if (NOT_EVENTS.test(on)) yield warning('unknown-event', `browsers fire no "${on}" event`);
    }
  }
}

export function validateHyperscript(hyperscript: Hyperscript, source: string): Feedback {
  let program: Syntax;
  try {
    program = hyperscript.parse(source);
  } catch (thrown) {
    // The parser's stack ran out, which says nothing about the answer.
    if (thrown instanceof RangeError) throw thrown;
    return { ok: false, diagnostics: [syntaxError({ message: describe(thrown).replace(/^\w*Error: /, '') })] };
  }
  if (program.errors?.length) return { ok: false, diagnostics: program.errors.slice(0, 10).map(syntaxError) };
  if (program.type !== 'hyperscript') {
    const message = 'this is a bare command or expression; an attribute needs a feature, such as "on click ..."';
    return rejected('no-handler', message);
  }
  const features = program.features ?? [];
  return { ok: true, diagnostics: [...warnings(features, source)], parsed: outline(features, source) };
}
