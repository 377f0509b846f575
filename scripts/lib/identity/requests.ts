// What a generator or a grader is given, as a key. Two rows with the same key would be asked, or graded, the same.
import { generatorOf } from '../generators/generator.ts';
import { factsOf } from '../graders/grader.ts';
import { canonical } from '../records/canonical.ts';
import { namedBy, only, stringsIn, studyFilesInShell } from '../records/command-words.ts';
import { type Arm, armFiles, type Case, filesFor, type Plan, supports } from '../records/plan.ts';
import { fill, namesIn } from '../records/template.ts';
import { entriesOf, runsCommands } from './loads.ts';

/** The pinned code and programs that some settings name, with the files that only the study's `pins` lists. */
function pinsOf({ pins, arms, graders, repo }: Plan, settings: unknown, runsCode: boolean): object {
  const named = new Set([...namedBy(settings), ...studyFilesInShell(stringsIn(settings))]);
  const byAny = namedBy([arms, graders, repo]);
  const isListed = (name: string, hash: string): boolean => !byAny.has(name) && !byAny.has(hash) && !pins.sources[name];
  return {
    code: only(pins.code, (name, hash) => named.has(name) || (runsCode && isListed(name, hash))),
    programs: Object.keys(pins.programs).filter((name) => named.has(name)).map((
      name,
    ) => [name, pins.programs[name].sha256]),
  };
}

/** What every command of a plan runs with. A credential's name is left out, since it may be changed freely. */
const surroundingsOf = ({ clock, variables = {}, env, isolation, sandbox, repo }: Plan): object => ({
  clock,
  variables,
  env: env.toSorted(),
  isolation,
  sandbox,
  repo: repo && { setup: repo.setup, without: repo.without },
});

/** All of an arm's treatment that is the same in every case. What its commands load is compared apart. */
export function treatmentKey(plan: Plan, at: number): string {
  const arm = plan.arms[at],
    { name, context, mcp, tools, loop } = arm,
    { recording, workspace } = generatorOf(arm.generator);
  const { apiKeyEnv: _, ...generator } = arm.generator, runsCode = runsCommands(entriesOf(arm));
  const feedback = loop && [loop.maxRounds, loop.feedback, arm.engineScript ?? null, plan.clock ?? null];
  return canonical({
    ...{ generator, context, mcp, tools, feedback },
    method: plan.methods.generators[at],
    wording: [plan.wording, plan.cite ?? false],
    recording: recording && [name, plan.pins.sources[recording.file]],
    // An agent's session is saved only if a loop will go on with it.
    keepsSession: workspace && plan.arms.some((other) => other.loop?.from === name),
    surroundings: runsCode || plan.repo ? surroundingsOf(plan) : undefined,
    pins: pinsOf(plan, [generator, context, mcp, tools, loop, plan.repo?.setup], runsCode),
  });
}

/** Gives the function that tells what an arm is given for one case. */
export function requestKeys(plan: Plan, arm: Arm): (kase: Case) => string {
  const { command, workspace, recording } = generatorOf(arm.generator), { trusted, sandboxed } = entriesOf(arm);
  const words = [...trusted, ...sandboxed].flat().filter((word) => namesIn(word).length);
  const history = arm.history?.flatMap(({ role, content }) => [role, content]) ?? [];
  const templates = [arm.system ?? '', arm.prompt, ...words, ...history, ...arm.chat ? ['chat'] : []],
    getsId = Boolean(recording || (command && !workspace));
  const trees = new Map<string, string>();
  function filesKey(kase: Case): string {
    const both = `${kase.files} ${armFiles(arm, kase)}`;
    if (!trees.has(both)) {
      const files = Object.entries(filesFor(plan, arm, kase))
        .map(([path, { from: _, ...file }]) => [path, { ...file, image: plan.images?.[file.sha256] }]);
      trees.set(both, canonical([Object.fromEntries(files), files.length > 0 && arm.sources, arm.removes ?? []]));
    }
    return trees.get(both)!;
  }
  return (task) =>
    supports(arm, task)
      ? JSON.stringify([
        templates.map((template) => fill(template, { task, clock: plan.clock })),
        filesKey(task),
        task.commit,
        getsId && task.id,
      ])
      : 'unsupported';
}

/** All of the grading that is the same in every case. */
export function gradingKey(plan: Plan): string {
  const { graders, methods } = plan, runsCode = factsOf(graders).some(({ command }) => command);
  return canonical({
    graders,
    methods: methods.graders,
    clock: plan.clock,
    surroundings: runsCode ? surroundingsOf(plan) : undefined,
    pins: pinsOf(plan, graders, runsCode),
  });
}
