// What a skill is called, and which of its files are its evals.
import { basename, join, resolve } from 'node:path';
import { LIMITS } from '../limits.ts';
import { frontField } from './front-matter.ts';
import { readText } from './text.ts';

/** The name of the skill in a folder, as agents spell it. */
export function skillName(dir: string): string {
  const typed = frontField('name', readText(join(dir, 'SKILL.md'), LIMITS.promptBytes));
  return [typed, basename(resolve(dir))].map((name) =>
    name.toLowerCase().replace(/[^a-z\d]+/g, '-').replace(/^-|-$/g, '')
  ).find(Boolean) ?? 'skill';
}

/** Whether a path in a skill's folder is where authors keep its cases or their results. */
export const isSkillEval = (path: string): boolean =>
  /^(([\w-]+-)?evals?|[\w-]+-workspace)$|(^|\/)(evals|benchmark|grading|[\w-]*trigger[\w-]*)\.json$/i.test(path);
