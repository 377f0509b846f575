// An arm's instructions, skills and tools are the treatment. If one did not arrive, the study compares nothing.
import { badInput } from '../../errors.ts';
import type { Host } from '../../host/host.ts';
import { explain } from '../../host/process.ts';
import type { Arm, Tree } from '../../records/plan.ts';
import { skillsIn } from '../../sandbox/names.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { quoted } from '../../words.ts';
import type { Driver } from './types.ts';

const FRONT_MATTER = /^\uFEFF?---\r?\n[^]*?\n---/;
const INSTRUCTIONS = ['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md', 'AGENTS.override.md'];

/** A part of the arm. Once it has loaded, a call to the model holds one of these texts. */
export interface TreatmentMarker {
  what: string;
  texts: string[];
}

/** The last line shows that the file was not cut short. Comments and imports are not passed on as written. */
function lastLine(text: string): string {
  const lines = text.replace(FRONT_MATTER, '').replace(/<!--[^]*?-->/g, '\n').split('\n').map((line) => line.trim());
  return lines.findLast((line) => /[\p{L}\p{N}]/u.test(line) && !line.startsWith('@')) ?? '';
}

/** Agents list a skill by its name or its path. One that the prompt invokes is sent whole. */
function skillMarkers(folder: string, text: string): string[] {
  const name = /^name:[ \t]*["']?([\w-]+)/m.exec(FRONT_MATTER.exec(text)?.[0] ?? '')?.[1] ?? folder;
  return [`\n- ${folder}`, `\n- ${name}`, `/${folder}/SKILL.md`, lastLine(text)].filter(Boolean);
}

/** What to look for, given the arm's own tree and all of a trial's files. */
export function markersOf(
  { design, blobs }: Host,
  arm: Arm,
  tree: string | undefined,
  driver: Driver,
  files: Tree,
): TreatmentMarker[] {
  const own = tree ? design.trees[tree] : {}, text = (path: string): string => blobs.text(own[path].sha256);
  if (!driver.instructions) return [];
  const read = driver.instructions(files).filter((path) => own[path]);
  const supplied = INSTRUCTIONS.filter((path) => own[path]);
  const skills = skillsIn(own), found = skills.filter(({ path }) => driver.skills!.test(path));
  const unread = [
    ...read.length ? [] : supplied,
    ...skills.filter(({ name }) => !found.some((skill) => skill.name === name)).map(({ path }) => path),
    ...own['.mcp.json'] ? ['.mcp.json'] : [],
  ];
  if (unread.length) {
    throw badInput(
      `arm ${quoted(arm.name)} supplies ${
        unread[0]
      }, which its agent would not load; claude-code reads CLAUDE.md and ` +
        '.claude/skills/, codex reads AGENTS.md and .agents/skills/, and servers go under `mcp`',
    );
  }
  return [
    ...read.map((path) => ({ what: path, texts: [lastLine(text(path))] })),
    ...found.map(({ name, path }) => ({ what: `the skill ${quoted(name)}`, texts: skillMarkers(name, text(path)) })),
  ].map(({ what, texts }) => ({ what, texts: texts.map((text) => JSON.stringify(text).slice(1, -1)) }));
}

/** An agent's CLI or a tool that prints its version outside the sandbox must do so inside it. */
export async function confirmPrograms(host: Host, arm: Arm, sandbox: Sandbox, cli?: string): Promise<void> {
  const tools = Object.entries(arm.tools).map((
    [tool, program],
  ) => [`the tool ${quoted(tool)}`, `{{tools.${tool}}}`, program]);
  for (const [what, word, program] of [...cli ? [['the agent', cli, cli]] : [], ...tools]) {
    if (!host.design.pins.programs[program].version) continue;
    const command = [word, '--version'], inside = await sandbox.enter((session) => session.run(session.argv(command)));
    if (inside.exit === 0) continue;
    // The study may ask for the version in another way.
    const mayDiffer = word !== cli && inside.exit !== 126 && inside.exit !== 127;
    if (mayDiffer && (await host.run(command, { arm })).exit !== 0) continue;
    throw badInput(
      `${what} of arm ${quoted(arm.name)} does not run in the sandbox: it ${host.mask(explain(inside))}; ` +
        "list the study's files that it needs in the generator's `pins`, or other folders in `sandbox.read`",
    );
  }
}
