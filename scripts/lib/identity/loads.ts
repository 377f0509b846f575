// What a plan's commands may read besides the files that it copies: modules, data, packages and variables.
import { homedir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import process from 'node:process';
import { generatorOf } from '../generators/generator.ts';
import { factsOf } from '../graders/grader.ts';
import { isCredential } from '../host/credentials.ts';
import { locateProgram } from '../host/programs.ts';
import { sha256 } from '../records/canonical.ts';
import { studyFilesIn } from '../records/command-words.ts';
import { type Arm, BUILT, isWorkspaceTask, type Loads, type Plan } from '../records/plan.ts';
import { fill, namesIn } from '../records/template.ts';
import { validatorOf } from '../validators/validator.ts';
import { CODE } from './mentions.ts';

/** Other languages find their modules in ways that the names do not show. */
const FOLLOWED = /\.([cm]?[jt]sx?|py|(ba|z)?sh|wasm|node)$/;

export type Commands = Pick<Plan, 'arms' | 'graders' | 'cases' | 'pins' | 'env' | 'variables' | 'sandbox'>;

/** Those in a sandbox see none of the study's files but the ones that the plan copies. */
interface Entries {
  trusted: string[][];
  sandboxed: string[][];
  tools: string[];
}

export function entriesOf({ generator, context, mcp, loop, tools }: Arm): Entries {
  const { command, workspace } = generatorOf(generator), servers = Object.values(mcp).map((server) => server.command);
  const own = [command, ...servers, loop && validatorOf(loop.feedback).command].filter((words) => words !== undefined);
  const trusted = [...context.map((item) => item.command), ...workspace ? [] : own];
  return { trusted, sandboxed: workspace ? own : [], tools: Object.values(tools) };
}

export const runsCommands = ({ trusted, sandboxed }: Entries): boolean => trusted.length + sandboxed.length > 0;

/** A credential can change without changing an answer, and even its hash is kept out of the run. */
export function variableLoads(names: string[]): Loads {
  const pinned = names.filter((name) => process.env[name]?.trim() && !isCredential(name, process.env[name]));
  return Object.fromEntries(pinned.map((name) => [`$${name}`, sha256(`${name}=${process.env[name]}`)]));
}

async function follow(entries: Entries, plan: Commands, studyDir: string, apart: string[]): Promise<[Loads, boolean]> {
  if (!runsCommands(entries) && !entries.tools.length) return [{}, false];
  const { hashTree, Reach } = await import('./reach.ts'), reach = new Reach(studyDir, apart);
  const { pins, cases, env, variables, sandbox } = plan, { trusted, sandboxed, tools } = entries;
  const named = [...trusted, ...sandboxed].flat().map((word) => word.replace(/^(--[\w-]+=)?\{\{study\}\}\//, ''));
  const programs = [...tools, ...named].filter((name) => Object.hasOwn(pins.programs, name));
  const paths = programs.flatMap((name) => locateProgram(name, studyDir) ?? []);
  const copied = trusted.flatMap(studyFilesIn).map((name) => join(studyDir, name));
  reach.start([...paths, ...copied]);
  for (const word of trusted.flat()) {
    const spellings = namesIn(word).length ? cases.map((task) => fill(word, { task, places: { study: '.' } })) : [word];
    for (const text of new Set(spellings)) if (text.length < 10_000) reach.addText(text);
  }
  const passed = { ...Object.fromEntries(env.map((name) => [name, process.env[name] ?? ''])), ...variables };
  for (const [name, value] of Object.entries(trusted.length ? passed : {})) {
    if (/(PATH|LIB)$/.test(name)) value.split(delimiter).forEach((dir) => reach.searchIn(dir));
    if (!isCredential(name, value)) reach.addText(value);
  }

  const loads = reach.finish();
  const unfollowed = Object.keys(loads).find((name) =>
    name.startsWith('../') && CODE.test(name) && !FOLLOWED.test(name)
  );
  const scripts = tools.filter((tool) => tool.includes('/') && !tool.startsWith(BUILT));
  for (const name of scripts.concat(unfollowed ?? [])) {
    const hash = await (await import('./tracked-code.ts')).trackedCodeHash(locateProgram(name, studyDir)!, studyDir);
    if (hash) loads[`the code around ${basename(name)}`] = hash;
  }
  for (const folder of sandboxed.length ? sandbox?.read ?? [] : []) {
    // It may be a whole toolchain, which would take too long to read.
    loads[`folder ${folder}`] = hashTree(
      folder.replace(/^~/, homedir()),
      (_, { size, mtimeMs }) => `${size} ${mtimeMs}`,
    );
  }
  return [{ ...loads, ...runsCommands(entries) && variableLoads(env) }, reach.writesFiles];
}

/** `writesFiles` tells whether any of the code looks as if it does. */
export async function loadsOf(
  plan: Commands,
  studyDir: string,
): Promise<{ loads: NonNullable<Plan['loads']>; writesFiles: boolean }> {
  const graders = factsOf(plan.graders).map(({ command, runsChecks }): Entries => {
    const commands = command ? [command] : [], isSandboxed = runsChecks && plan.cases.every(isWorkspaceTask);
    return { trusted: isSandboxed ? [] : commands, sandboxed: isSandboxed ? commands : [], tools: [] };
  });
  const sources = Object.keys(plan.pins.sources),
    ofGraders = graders.flatMap(({ trusted }) => trusted.flatMap(studyFilesIn));
  const known = new Map<string, Promise<[Loads, boolean]>>();
  const arms = await Promise.all(
    plan.arms.map(entriesOf).map((entries) => {
      const key = JSON.stringify(entries);
      return known.get(key) ?? known.set(key, follow(entries, plan, studyDir, [...sources, ...ofGraders])).get(key)!;
    }),
  );
  const graded = await Promise.all(graders.map((entries) => follow(entries, plan, studyDir, sources)));
  return {
    loads: { arms: arms.map(([loads]) => loads), graders: graded.map(([loads]) => loads) },
    writesFiles: [...arms, ...graded].some(([, writesFiles]) => writesFiles),
  };
}
