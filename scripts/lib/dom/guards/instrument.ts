// Rewrites a script for QuickJS, so that the guards see what no built-in function does: exceptions that are caught,
// `**`, `for...in` and literal regular expressions. It runs outside the sandbox.
import { type AnyNode, parse, type Token } from 'acorn';
import { full } from 'acorn-walk';
import { isPortablePattern } from './patterns.ts';

/** The name of a global constant, which holds the `guards` of runtime.ts. Only rewritten code can name it. */
export const GUARDS = '__guards';

/** Puts text in place of `source.slice(start, end)`, or before and after it. */
type Edit = { start: number; end: number; before: string; after: string; replaces?: boolean };

const surround = ({ start, end }: AnyNode, before: string, after: string): Edit => ({ start, end, before, after });
const decline = (node: AnyNode, feature: string): Edit =>
  surround(node, ` ${GUARDS}.unsupported(${JSON.stringify(feature)}, () => `, ')');

/** The count stays raised if the stack is too full even for the call. */
const inspectExceptions = (block: AnyNode): Edit =>
  surround(block, '{ try ', ` catch (e) { ${GUARDS}.unseen++; ${GUARDS}.inspect(e); ${GUARDS}.unseen--; throw e } }`);

/** The reads of `message` and `stack` whose value can only become this argument of a console method. */
function loggedReads(node: AnyNode): Edit[] {
  if (node.type === 'ConditionalExpression') return [node.test, node.consequent, node.alternate].flatMap(loggedReads);
  if (node.type === 'LogicalExpression') return [node.left, node.right].flatMap(loggedReads);
  if (node.type !== 'MemberExpression' || node.computed || node.object.type !== 'Identifier') return [];
  if (node.property.type !== 'Identifier' || !/^(message|stack)$/.test(node.property.name)) return [];
  const before = ` ${GUARDS}.readForLog(${node.object.name}, '${node.property.name}')`;
  return [{ start: node.start, end: node.end, before, after: '', replaces: true }];
}

const isConsoleMethod = (node: AnyNode): boolean =>
  node.type === 'MemberExpression' && node.object.type === 'Identifier' && node.object.name === 'console';

function editsFor(node: AnyNode): Edit[] {
  if (node.type === 'TryStatement') {
    const blocks = node.handler && node.finalizer ? [node.block, node.handler.body] : [node.block];
    return blocks.map(inspectExceptions);
  }
  if (node.type === 'BinaryExpression' && node.operator === '**') {
    const comma = { start: node.left.end, end: node.right.start, before: ',', after: '', replaces: true };
    return [comma, surround(node, ` ${GUARDS}.power(`, ')')];
  }
  if (node.type === 'AssignmentExpression' && node.operator === '**=') return [decline(node, '**=')];
  if (node.type === 'CallExpression' && isConsoleMethod(node.callee)) return node.arguments.flatMap(loggedReads);
  if (node.type === 'NewExpression' && node.callee.type === 'Identifier' && node.callee.name === 'Promise') {
    const [executor] = node.arguments;
    return executor && executor.type !== 'SpreadElement' ? [surround(executor, ` ${GUARDS}.watchExecutor(`, ')')] : [];
  }
  if (node.type === 'ImportExpression') return [decline(node, 'import()')];
  if (node.type === 'ForInStatement') return [surround(node.right, ` ${GUARDS}.listKeysOf((`, '))')];
  if (node.type === 'Literal' && node.regex && !isPortablePattern(node.regex.pattern, node.regex.flags)) {
    return [decline(node, `the regular expression ${node.raw}`)];
  }
  return [];
}

/** Throws if the script does not parse. */
export function instrument(source: string): string {
  const edits: Edit[] = [];
  function onToken(token: Token): void {
    if (Reflect.get(token, 'value') === GUARDS) throw new SyntaxError(`the name ${GUARDS} is reserved`);
  }
  // The walk visits inner nodes first, so the text of an outer node goes around theirs.
  full(
    parse(source, { ecmaVersion: 'latest', preserveParens: true, onToken }),
    (node) => edits.push(...editsFor(node)),
  );
  const opening = new Map<number, string>();
  const closing = new Map<number, string>();
  const skipped = new Map<number, number>();
  for (const { start, end, before, after, replaces } of edits) {
    opening.set(start, before + (opening.get(start) ?? ''));
    closing.set(end, (closing.get(end) ?? '') + after);
    if (replaces) skipped.set(start, end);
  }
  let rewritten = '';
  let copiedTo = 0;
  for (const at of [...new Set([...opening.keys(), ...closing.keys()])].sort((a, b) => a - b)) {
    rewritten += source.slice(copiedTo, at) + (closing.get(at) ?? '') + (opening.get(at) ?? '');
    copiedTo = skipped.get(at) ?? at;
  }
  return rewritten + source.slice(copiedTo);
}
