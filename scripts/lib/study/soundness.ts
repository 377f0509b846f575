// What must hold between a study's arms and its cases before any call is paid for.
import { badInput } from '../errors.ts';
import { LIMITS, mebibytes } from '../limits.ts';
import { type Arm, supports } from '../records/plan.ts';
import { quoted, suggest } from '../words.ts';
import type { ArmReader } from './arms.ts';
import { type Cases, isKeyField } from './cases.ts';
import { refuseExposure } from './exposure.ts';
import type { Pinner } from './pinner.ts';
import type { Study } from './study-file.ts';
import { fieldName, lookUp, namesIn } from './template.ts';

interface Use {
  texts: string[];
  place: string;
  /** The names that are not a case's. */
  places: string[];
}

function usesOf(arm: Arm, at: number, reader: ArmReader): Use[] {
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
  ];
}

export function refuseKeyFields(texts: string[], place: string): void {
  const name = texts.flatMap(namesIn).find(isKeyField);
  if (name) throw badInput(`${place}: {{${name}}} is part of the key, which no generator may see; remove it`);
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
    const next = fieldName(name) === 'clock'
      ? 'set `clock` in the study'
      : suggest(name, [...Object.keys(cases[0].vars), ...places]);
    throw badInput(`${place}: no case has {{${name}}} (the first is at ${lines[0]}); ${next}`);
  }
}

/** A workspace that held the cases file, a check or a solution would hand the agent the key. */
function refuseLeaks(study: Study, arms: Arm[], { cases }: Cases, pinner: Pinner): void {
  const filesOf = (trees: (string | undefined)[]): string[] =>
    [...new Set(trees)].flatMap((tree) =>
      Object.values(tree ? pinner.trees[tree] : {}).flatMap(({ from }) => from ?? [])
    );
  const { cases: casesFile } = study.spec;
  const keys = new Set([study.file, typeof casesFile === 'string' && pinner.nameOf(casesFile.replaceAll('\\', '/'))]);
  for (const name of filesOf(cases.map(({ key }) => key.checks))) keys.add(name);
  const leak = filesOf([...arms, ...cases].map(({ files }) => files)).find((name) => keys.has(name));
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
    for (const use of usesOf(arm, at, reader)) checkVariables(use, arm, read, study.spec.clock);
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
