// What must hold between a study's arms and its cases before any call is paid for.
import { badInput } from '../errors.ts';
import { generatorOf, isAgent, isServed } from '../generators/generator.ts';
import type { Pinner } from '../host/pinner.ts';
import { LIMITS, mebibytes } from '../limits.ts';
import { type Arm, armFiles, isWorkspaceTask } from '../records/plan.ts';
import { quoted, suggest } from '../words.ts';
import type { ArmReader } from './arms.ts';
import type { Cases } from './cases.ts';

export function checkArmsAndCases(reader: ArmReader, arms: Arm[], read: Cases, pinner: Pinner): void {
  const { cases, places } = read;
  const strata = [...new Set(cases.flatMap(({ stratum }) => stratum ?? []))];
  if (strata.length > LIMITS.strata) throw badInput(`${places[0]}: there are over ${LIMITS.strata} strata; merge some`);
  const sizes = new Map(Object.keys(pinner.trees).map((tree) => [tree as string | undefined, pinner.sizeOf(tree)]));
  arms.forEach((arm, at) => {
    const refuse = (field: Parameters<ArmReader['setting']>[1], problem: string): Error =>
      badInput(`${reader.setting(at, field)[1]}: ${problem}`);
    const unknown = arm.unsupported.find((stratum) => !strata.includes(stratum));
    if (unknown !== undefined) {
      throw refuse('unsupported', `no case is in stratum ${quoted(unknown)}; ${suggest(unknown, strata)}`);
    }
    const cited = arm.context.find(({ id }) => cases.some(({ key }) => key.evidence?.some(({ file }) => file === id)));
    if (cited) {
      throw refuse(
        'context',
        `a case's evidence is ${quoted(cited.id)}, but a tool's output is not a source; name a file`,
      );
    }
    if (Object.keys(arm.mcp).length && generatorOf(arm.generator).mcp === 'none') {
      throw refuse('mcp', "this generator cannot call MCP servers; use a model's API or an agent");
    }
    if (isServed(arm) !== isServed(arms[0])) {
      throw refuse('generator', 'an external generator must answer for every arm or for none');
    }
    if (isServed(arm) && arms.slice(0, at).some(({ loop }) => loop && loop.from === arm.loop?.from)) {
      throw refuse('from', 'an external generator can revise an answer in only one loop; make this a study of its own');
    }
    if (arm.context.length && cases[0].commit) {
      throw refuse('context', 'context commands do not run in a repository; let the agent run the tool, under `tools`');
    }
    if (isAgent(arm) && Object.values(arm.mcp).some(({ url }) => url)) {
      throw refuse('mcp', "an agent's MCP servers run in its sandbox; give a `command`");
    }
    if (isAgent(arm)) return;
    if (arms.some((start) => start.name === arm.loop?.from && isAgent(start))) {
      throw refuse('from', 'a loop that starts from an agent needs an agent as its generator');
    }
    if (cases.some(isWorkspaceTask)) {
      if (!isServed(arm)) {
        throw refuse(
          'generator',
          'cases with `checks` or a `repo` need {type: agent} or {type: external}, which get a workspace',
        );
      }
      if (arm.loop) throw refuse('from', 'an outside agent can do workspace tasks only in one shot; use {type: agent}');
      return;
    }
    const large = cases.findIndex((kase) =>
      (sizes.get(kase.files) ?? 0) + (sizes.get(armFiles(arm, kase)) ?? 0) > LIMITS.promptBytes
    );
    if (large >= 0 && arm.sources) {
      const limit = mebibytes(LIMITS.promptBytes);
      throw badInput(`${places[large]}: the files for one prompt are over ${limit}; use fewer, or set sources: false`);
    }
  });
}
