// Pins what a generator or a grader names.
import { badInput } from '../errors.ts';
import type { Case } from '../records/plan.ts';
import type { GeneratorSpec, GraderSpec } from '../records/settings.ts';
import { pinCommand, pinProgram, SCRIPT } from '../host/pin-command.ts';
import type { Pinner } from '../host/pinner.ts';
import { recordVersion } from './tools.ts';

/** Pins files and folders as code, and gives the name of each file. */
function pinCode(pinner: Pinner, paths: string[], place: string): string[] {
  const roots = paths.map((path) => (pinner.code(path, place), pinner.nameOf(path.replaceAll('\\', '/'))));
  const isListed = (name: string): boolean => roots.some((root) => root === '.' || `${name}/`.startsWith(`${root}/`));
  return Object.keys(pinner.pins.code).filter(isListed).sort();
}

export async function pinGenerator(pinner: Pinner, spec: GeneratorSpec, place: string): Promise<GeneratorSpec> {
  if (spec.type === 'recorded') return { ...spec, file: pinner.file(spec.file, 'sources', place).name };
  if (spec.type === 'agent' && spec.pins) spec = { ...spec, pins: pinCode(pinner, spec.pins, place) };
  if (spec.type === 'agent' && spec.preset) {
    const [typed, ...args] = spec.command ?? [spec.preset === 'codex' ? 'codex' : 'claude'];
    const program = pinProgram(pinner, typed, place);
    await recordVersion(pinner, program);
    return { ...spec, command: [program, ...args] };
  }
  if (spec.type !== 'agent' && spec.type !== 'command') return spec;
  if (!spec.command) throw badInput(`${place}: an agent needs a preset or a command; add one`);
  return { ...spec, command: pinCommand(pinner, spec.command, place) };
}

export async function pinGrader(
  pinner: Pinner,
  spec: GraderSpec,
  place: string,
  hidden?: Set<string>,
): Promise<GraderSpec> {
  if (spec.type === 'command') {
    const command = pinCommand(pinner, spec.command, place, hidden), script = command[1] ?? '';
    // A grader first runs after every answer has been paid for.
    if (!hidden?.size && /^[\w./-]+$/.test(script) && SCRIPT.test(script)) {
      pinProgram(pinner, script.replace(/^(?!\/)/, './'), place);
    }
    return { ...spec, command };
  }
  if (spec.type !== 'judge') return spec;
  if (!['openai', 'anthropic', 'command'].includes(spec.generator.type)) {
    throw badInput(`${place}: a judge's generator must be openai, anthropic or command`);
  }
  return { ...spec, generator: await pinGenerator(pinner, spec.generator, place) };
}

/** The names of all the files in some of the cases' trees. */
export function namesInTrees(pinner: Pinner, cases: Case[], pick: (kase: Case) => string | undefined): Set<string> {
  const trees = new Set(cases.map(pick));
  return new Set([...trees].flatMap((tree) => tree ? Object.keys(pinner.trees[tree]) : []));
}
