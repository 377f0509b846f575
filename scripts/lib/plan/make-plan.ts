import { permutation } from '../random.ts';
import { type Arm, freeze, type Frozen, PLAN_FORMAT, supports } from '../records/plan.ts';
import { WORDING } from '../generators/prompt.ts';
import { ArmReader } from './arms.ts';
import { readCases } from './cases.ts';
import { namesInTrees, pinGrader } from './generators.ts';
import { Pinner } from '../host/pinner.ts';
import { checkSoundness, refuseKeyFields } from './check-study.ts';
import type { Study } from './study-file.ts';
import { namesIn } from '../records/template.ts';

export interface Planned extends Frozen {
  /** Knows where the pinned files are. */
  pinner: Pinner;
}

export interface PlanOptions {
  /** Plan one case and one repeat, as a trial of the set-up. */
  smoke?: boolean;
  say?: (text: string) => void;
}

/** Freezes a study. Nothing is saved and no generator is called. */
export async function makePlan(study: Study, { smoke, say = () => {} }: PlanOptions = {}): Promise<Planned> {
  const { spec, place } = study;
  const pinner = new Pinner(study.dir), reader = new ArmReader(study, pinner);
  const studyName = pinner.file(study.file, 'sources', place()).name;
  const prompts = spec.arms.map((_, at) => {
    const prompt = reader.template(at, 'prompt') ?? '';
    refuseKeyFields([prompt], reader.setting(at, 'prompt')[1]);
    return prompt;
  });
  const read = readCases(study, pinner, prompts.flatMap(namesIn));
  const inWorkspace = namesInTrees(pinner, read.cases, ({ files }) => files);
  const arms: Arm[] = [];
  for (const at of spec.arms.keys()) arms.push(await reader.read(at, inWorkspace, say));
  const grader = await pinGrader(
    pinner,
    spec.grader,
    place('grader'),
    namesInTrees(pinner, read.cases, ({ key }) => key.checks),
  );
  spec.pins.forEach((path, at) => pinner.code(path, place('pins', at)));
  checkSoundness(study, reader, arms, read, pinner);

  const cases = smoke
    ? [read.cases.find((kase) => arms.every((arm) => supports(arm, kase))) ?? read.cases[0]]
    : read.cases;
  const frozen = freeze({
    ...spec,
    ...(smoke && { smoke, repeats: 1, stopEarly: false }),
    format: PLAN_FORMAT,
    study: studyName,
    wording: WORDING,
    cite: cases.some(({ key }) => key.evidence) || undefined,
    arms,
    grader,
    cases,
    order: permutation(cases.length, spec.seed),
    trees: pinner.trees,
    pins: pinner.pins,
  });
  return { ...frozen, pinner };
}
