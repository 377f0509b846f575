// What must hold between a study's arms and its cases before any call is paid for.
import { join } from 'node:path';
import { badInput } from '../errors.ts';
import { LIMITS, mebibytes } from '../limits.ts';
import { type Arm, supports, type Task, type Tree } from '../records/plan.ts';
import { quoted, suggest } from '../words.ts';
import type { ArmReader } from './arms.ts';
import { type Cases, isKeyField } from './cases.ts';
import { refuseExposure } from './exposure.ts';
import { type Pinner, statOf } from '../host/pinner.ts';
import type { Study } from './study-file.ts';
import { fieldName, isPlainName, lookUp, namesIn } from '../records/template.ts';

interface Use {
  texts: string[];
  place: string;
  /** The names that are not a case's. */
  places: string[];
}

function usesOf(arm: Arm, at: number, reader: ArmReader, { spec: { grader }, place: placeOf }: Study): Use[] {
  const inCommand = ['study', ...Object.keys(arm.tools).map((tool) => `tools.${tool}`)];
  const words = (item?: object): string[] => (item as { command?: string[] } | undefined)?.command ?? [];
  const place = (field: Parameters<ArmReader['setting']>[1]): string => reader.setting(at, field)[1];
  const inWorkspace = [...inCommand, 'workspace'];
  return [
    { texts: [arm.prompt], place: place('prompt'), places: [] },
    { texts: [arm.system ?? ''], place: place('system'), places: [] },
    {
      texts: words(arm.generator),
      place: place('generator'),
      places: arm.generator.type === 'agent' ? inWorkspace : inCommand,
    },
    { texts: words(arm.loop?.feedback), place: place('feedback'), places: inWorkspace },
    { texts: arm.context.flatMap(words), place: place('context'), places: inWorkspace },
    { texts: Object.values(arm.mcp).flatMap(words), place: place('mcp'), places: inWorkspace },
    grader.type === 'judge'
      ? { texts: [grader.rubric, ...words(grader.generator)], place: placeOf('grader'), places: ['study'] }
      : {
        texts: words(grader),
        place: placeOf('grader'),
        places: arm.generator.type === 'agent' ? inWorkspace : inCommand,
      },
  ];
}

export function refuseKeyFields(texts: string[], place: string): void {
  const name = texts.flatMap(namesIn).find(isKeyField);
  if (name) {
    throw badInput(
      `${place}: {{${name}}} is part of the key, which no template may name; remove it (a grader is given the key anyway)`,
    );
  }
}

function checkVariables(
  { texts, place, places }: Use,
  arm: Arm,
  { cases, places: lines }: Cases,
  clock?: string,
): void {
  refuseKeyFields(texts, place);
  for (const name of new Set(texts.flatMap(namesIn))) {
    if (places.includes(name)) continue;
    const lacking = cases.findIndex((task) => supports(arm, task) && lookUp(name, { task, clock }) === undefined);
    if (lacking < 0) continue;
    if (cases.some((task) => lookUp(name, { task }) !== undefined)) {
      throw badInput(
        `${lines[lacking]}: case ${quoted(cases[lacking].id)} has no ${quoted(name)}, which ${place} uses; fill it in`,
      );
    }
    if (!isPlainName(name)) continue;
    const next = fieldName(name) === 'clock'
      ? 'set `clock` in the study'
      : suggest(name, [...Object.keys(cases[0].vars), ...places]);
    throw badInput(`${place}: no case has {{${name}}} (the first is at ${lines[0]}); ${next}`);
  }
}

/** A prompt that names no variable is often a slip, which would send every case the same words. */
function promptSlip(prompt: string, task: Task, studyDir: string): string | undefined {
  if (namesIn(prompt).length) return undefined;
  if (statOf(join(studyDir, prompt))?.isFile()) return `the prompt is a file's name; write prompt: { file: ${prompt} }`;
  const name = Object.keys(task.vars).find((variable) => prompt.includes(`{${variable}}`));
  return name && `{${name}} is not filled in; write {{${name}}}`;
}

/** A workspace that held the cases file, a check or a solution would hand the agent the key. */
function refuseLeaks(study: Study, arms: Arm[], { cases }: Cases, pinner: Pinner): void {
  const filesOf = (trees: (string | undefined)[]): Tree[string][] =>
    [...new Set(trees)].flatMap((tree) => Object.values(tree ? pinner.trees[tree] : {}));
  // By their contents, since a copy or a link tells as much.
  const keyFiles = [study.file, study.spec.cases].flatMap((name) =>
    typeof name === 'string' ? pinner.file(name, 'sources', '').hash : []
  );
  const checks = new Set(filesOf(cases.map(({ key }) => key.checks)).map(({ from }) => from));
  const leak = filesOf([...arms, ...cases].map(({ files }) => files))
    .find(({ from, sha256 }) => from && (checks.has(from) || keyFiles.includes(sha256)))?.from;
  if (leak) {
    throw badInput(`${study.place('files')}: ${leak} holds part of the key, yet is among the \`files\`; move it out`);
  }
}

export function checkSoundness(study: Study, reader: ArmReader, arms: Arm[], read: Cases, pinner: Pinner): void {
  const { cases, places } = read;
  const strata = [...new Set(cases.flatMap(({ stratum }) => stratum ?? []))];
  if (strata.length > LIMITS.strata) throw badInput(`${places[0]}: there are over ${LIMITS.strata} strata; merge some`);
  const sizes = new Map(Object.keys(pinner.trees).map((tree) => [tree as string | undefined, pinner.sizeOf(tree)]));
  arms.forEach((arm, at) => {
    const refuse = (field: Parameters<ArmReader['setting']>[1], problem: string): Error =>
      badInput(`${reader.setting(at, field)[1]}: ${problem}`);
    const { type } = arm.generator;
    const unknown = arm.unsupported.find((stratum) => !strata.includes(stratum));
    if (unknown !== undefined) {
      throw refuse('unsupported', `no case is in stratum ${quoted(unknown)}; ${suggest(unknown, strata)}`);
    }
    for (const use of usesOf(arm, at, reader, study)) checkVariables(use, arm, read, study.spec.clock);
    const slip = promptSlip(arm.prompt, cases[0], study.dir);
    if (slip) throw refuse('prompt', slip);
    const cited = arm.context.find(({ id }) => cases.some(({ key }) => key.evidence?.some(({ file }) => file === id)));
    if (cited) {
      throw refuse(
        'context',
        `a case's evidence is ${quoted(cited.id)}, but a tool's output is not a source; name a file`,
      );
    }
    if (Object.keys(arm.mcp).length && !['openai', 'anthropic', 'agent', 'recorded'].includes(type)) {
      throw refuse('mcp', `a ${type} generator cannot call MCP servers; use openai, anthropic or agent`);
    }
    if ((type === 'external') !== (arms[0].generator.type === 'external')) {
      throw refuse('generator', 'an external generator must answer for every arm or for none');
    }
    if (type === 'external' && arms.slice(0, at).some(({ loop }) => loop && loop.from === arm.loop?.from)) {
      throw refuse('from', 'an external generator can revise an answer in only one loop; make this a study of its own');
    }
    if (type === 'agent') return;
    if (cases.some(({ key }) => key.checks)) {
      throw refuse('generator', 'cases with `checks` need {type: agent}, which has a workspace');
    }
    const large = cases.findIndex(({ files }) =>
      (sizes.get(files) ?? 0) + (sizes.get(arm.files) ?? 0) > LIMITS.promptBytes
    );
    if (large >= 0 && arm.sources) {
      throw badInput(
        `${places[large]}: the files for one prompt are over ${
          mebibytes(LIMITS.promptBytes)
        }; use fewer, or set sources: false`,
      );
    }
  });
  refuseLeaks(study, arms, read, pinner);
  if (arms.some(({ generator }) => generator.type === 'agent')) refuseExposure(study, arms, read, pinner);
}
