// Saves a plan and its inputs in a run folder: a new one, or the one in which this study has rows already.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tampered } from '../errors.ts';
import { withRunLock } from '../host/lock.ts';
import { defaultFolder, RunFolder } from '../records/folder.ts';
import type { Frozen } from '../records/plan.ts';
import { changesBetween } from '../records/plan-changes.ts';
import { some } from '../words.ts';
import type { Planned } from './make-plan.ts';

/** Another budget, grader or release changes a plan's length by less than this, which spares reading most plans. */
const SIMILAR_BYTES = 4000;

const isRegrading = (changes: string[]): boolean =>
  changes.length > 0 && changes.every((change) => /^grader\b/.test(change));
const regradeAdvice = (dir: string): string =>
  `\`armslength grade ${dir} --exploratory NAME --grader ...\` regrades its answers with no call`;

/** How a folder's plan differs from this one, if the folder has rows and its plan is similar. */
function changesSince(dir: string, planned: Planned): string[] | undefined {
  try {
    const folder = new RunFolder(dir), gap = statSync(folder.path('plan.json')).size - Buffer.byteLength(planned.text);
    if (Math.abs(gap) > SIMILAR_BYTES || !folder.has('rows.jsonl')) return undefined;
    return changesBetween(folder.readPlan().plan, planned.plan);
  } catch {
    // Another run's damage is not this run's concern.
    return undefined;
  }
}

/** The run of this same study under another budget or release, whose paid rows should not be asked for again. */
function earlierRun(planned: Planned, say?: (text: string) => void): string | undefined {
  const parent = dirname(defaultFolder(planned)), names = existsSync(parent) ? readdirSync(parent).sort() : [];
  const runs = names.filter((name) => name.slice(0, -12) === `${planned.plan.name}-`).flatMap((name) => {
    const dir = join(parent, name), changes = changesSince(dir, planned);
    return changes ? { dir, changes } : [];
  });
  const same = runs.find(({ changes }) => !changes.length);
  const regradable = runs.find(({ changes }) => isRegrading(changes));
  if (!same && regradable) say?.(`A new grader starts a new run, with new calls; ${regradeAdvice(regradable.dir)}.`);
  return same?.dir;
}

/** The plan of a folder that has rows. It keeps that plan, and takes no other study. */
function keptPlan(folder: RunFolder, planned: Planned, say?: (text: string) => void): Frozen {
  const frozen = folder.readPlan(), changes = changesBetween(frozen.plan, planned.plan);
  if (changes.length) {
    const advice = isRegrading(changes) ? `; ${regradeAdvice(folder.dir)}` : '';
    throw tampered(
      `${folder.dir} has rows of a plan that differs in ${some(changes)}; ` +
        `undo that change, or give another folder with -o${advice}`,
    );
  }
  say?.(`Going on with plan ${frozen.hash.slice(0, 12)} in ${folder.dir}, which asks for the same rows.`);
  return frozen;
}

export function savePlan(planned: Planned, out?: string, say?: (text: string) => void): Promise<[RunFolder, Frozen]> {
  const usual = defaultFolder(planned);
  const folder = new RunFolder(
    out ?? (new RunFolder(usual).has('rows.jsonl') ? usual : earlierRun(planned, say) ?? usual),
  );
  // deno-lint-ignore require-await
  return withRunLock(folder, async () => {
    const isSaved = folder.has('plan.json') && folder.readText('plan.json') === planned.text;
    const frozen = !isSaved && folder.has('rows.jsonl') ? keptPlan(folder, planned, say) : planned;
    if (frozen === planned) planned.pinner.copyTo(folder.blobs);
    if (frozen === planned && !isSaved) folder.savePlan(planned);
    folder.setStudyDir(planned.pinner.dir);
    return [folder, frozen];
  });
}
