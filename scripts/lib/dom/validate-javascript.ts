// The JavaScript validator. It never runs the answer.
import { type AnyNode, parse, type Program } from 'acorn';
import { full } from 'acorn-walk';
import { FROZEN } from './page/freeze.ts';
import { NOT_EVENTS } from './page/validate-hyperscript.ts';
import { type Diagnostic, type Feedback, notChecked, rejected } from './feedback.ts';

const NOT_ON_LISTS = /^(addEventListener|classList|style|textContent|innerHTML|value|remove|setAttribute)$/;

const isFunction = (node?: AnyNode) => node?.type === 'ArrowFunctionExpression' || node?.type === 'FunctionExpression';
const isEmpty = (node: AnyNode) => isFunction(node) && node.body.type === 'BlockStatement' && !node.body.body.length;

function methodOf(node: AnyNode): string | undefined {
  const callee = node.type === 'CallExpression' ? node.callee : undefined;
  const name = callee?.type === 'MemberExpression' ? callee.property : callee;
  return name?.type === 'Identifier' ? name.name : undefined;
}

function onlyDefines(node: AnyNode): boolean {
  if (node.type === 'ExpressionStatement') return isFunction(node.expression);
  if (node.type === 'VariableDeclaration') return node.declarations.every(({ init }) => !init || isFunction(init));
  return ['FunctionDeclaration', 'ClassDeclaration', 'EmptyStatement'].includes(node.type);
}

function* warningsFor(node: AnyNode, text: (node: AnyNode) => string): Generator<[code: string, message: string]> {
  if (node.type === 'CallExpression' && methodOf(node) === 'addEventListener') {
    const [type, listener] = node.arguments;
    if (type?.type === 'Literal' && NOT_EVENTS.test(`${type.value}`)) {
      yield ['unknown-event', `browsers fire no "${type.value}" event`];
    }
    if (listener?.type === 'CallExpression' && methodOf(listener) !== 'bind' && !listener.arguments.some(isFunction)) {
      yield ['handler-called', `${text(listener)} is called at once, and only what it returns becomes the listener`];
    }
    if (!listener || isEmpty(listener)) {
      yield ['empty-handler', 'this listener does nothing'];
    }
  }
  if (node.type === 'MemberExpression' && /^(querySelectorAll|getElementsBy\w+)$/.test(methodOf(node.object) ?? '')) {
    if (!node.computed && NOT_ON_LISTS.test(text(node.property))) {
      yield ['list-as-element', `${text(node.object)} is a list, which has no ${text(node.property)}`];
    }
  }
  if (node.type === 'CallExpression' && methodOf(node) === 'getElementById' && node.arguments[0]?.type === 'Literal') {
    if (`${node.arguments[0].value}`.startsWith('#')) yield ['id-with-hash', 'getElementById takes an id without "#"'];
  }
  if (node.type === 'IfStatement' && node.test.type === 'AssignmentExpression') {
    yield ['assignment-in-condition', `${text(node.test)} assigns; use === to compare`];
  }
  if (node.type === 'AssignmentExpression' && node.left.type === 'MemberExpression') {
    const [owner] = text(node.left).split('.');
    if (FROZEN.includes(owner)) yield ['frozen-builtin', `${owner} is frozen, so ${text(node.left)} cannot be set`];
  }
}

/** The statements at the top level, then every listener that is added. */
function inspect(program: Program, source: string): Feedback {
  const text = ({ start, end }: AnyNode) =>
    source.slice(start, Math.min(end, start + 100)).replace(/\s+/g, ' ') + (end > start + 100 ? '…' : '');
  const diagnostics: Diagnostic[] = [];
  const outline = program.body.map((statement) => `${statement.type}: ${text(statement)}`);
  full(program, (node) => {
    for (const [code, message] of warningsFor(node, text)) {
      diagnostics.push({ severity: 'warning', code, message: `line ${node.loc!.start.line}: ${message}` });
    }
    if (node.type === 'CallExpression' && methodOf(node) === 'addEventListener' && node.arguments[0]) {
      const target = node.callee.type === 'MemberExpression' ? text(node.callee.object) : 'window';
      outline.push(`listens for ${text(node.arguments[0])} on ${target}`);
    }
  });
  if (program.body.every(onlyDefines)) {
    diagnostics.push({
      severity: 'warning',
      code: 'never-runs',
      message: 'nothing here is called, so nothing happens',
    });
  }
  return { ok: true, diagnostics: diagnostics.slice(0, 20), parsed: outline.join('\n') };
}

function errorCode(source: string, message: string): string {
  if (/^\s*</.test(source)) return 'markup';
  return /Unterminated/.test(message) ? 'unterminated' : 'syntax';
}

export function validateJavascript(source: string): Feedback {
  try {
    return inspect(parse(source, { ecmaVersion: 'latest', locations: true }), source);
  } catch (error) {
    if (/\bstack\b/.test(`${error}`)) return notChecked('it is nested too deeply for the validator');
    const message = (error as Error).message.replace(
      /^(.*) \((\d+):(\d+)\)$/s,
      (_, cause, line, column) => `line ${line}, column ${Number(column) + 1}: ${cause}`,
    );
    return rejected(errorCode(source, message), message);
  }
}
