import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tampered } from '../errors.ts';
import { Blobs } from '../records/blobs.ts';
import { defaultFolder, RunFolder } from '../records/folder.ts';
import type { Frozen } from '../records/plan.ts';
import { makePlan, type Planned, type PlanOptions } from './make-plan.ts';
import { readStudy } from './study-file.ts';
import { scratchDir } from '../host/scratch.ts';
import { some } from '../words.ts';
import { changesBetween } from '../records/plan-changes.ts';
import { planNotes } from '../cli/plan-notes.ts';
import { preview } from '../cli/preview.ts';

/** Reads, checks and freezes a study, and says what it plans. Nothing is saved. */
export async function planStudy(target: string, options: PlanOptions): Promise<Planned> {
  const planned = await makePlan(readStudy(target), options);
  for (const line of planNotes(planned)) options.say?.(line);
  return planned;
}

const isRegrading = (changes: string[]): boolean =>
  changes.length > 0 && changes.every((change) => /^grader\b/.test(change));
const regrade = (dir: string): string =>
  `\`armslength grade ${dir} --exploratory NAME --grader ...\` regrades its answers with no call`;

/** The run of this same study under another budget, whose paid rows should not be asked for again. */
function earlierRun(planned: Planned, say?: (text: string) => void): string | undefined {
  const parent = dirname(defaultFolder(planned));
  const names = (existsSync(parent) ? readdirSync(parent) : []).filter((name) =>
    name.slice(0, -12) === `${planned.plan.name}-`
  );
  const runs = names.sort().flatMap((name) => {
    try {
      const folder = new RunFolder(join(parent, name));
      // A budget or a grader changes a plan's length by little, which spares reading most plans.
      const gap = Math.abs(statSync(folder.path('plan.json')).size - Buffer.byteLength(planned.text));
      return gap < 500 && folder.has('rows.jsonl')
        ? { dir: folder.dir, changes: changesBetween(folder.readPlan().plan, planned.plan) }
        : [];
    } catch {
      // Another run's damage is not this run's concern.
      return [];
    }
  });
  const same = runs.find(({ changes }) => !changes.length),
    regradable = runs.find(({ changes }) => isRegrading(changes));
  if (!same && regradable) say?.(`A new grader starts a new run, with new calls; ${regrade(regradable.dir)}.`);
  return same?.dir;
}

/** Saves a plan and its inputs. A folder that has rows keeps its plan, and takes no other study. */
export function savePlan(planned: Planned, out?: string, say?: (text: string) => void): Promise<[RunFolder, Frozen]> {
  const usual = defaultFolder(planned);
  const folder = new RunFolder(
    out ?? (new RunFolder(usual).has('rows.jsonl') ? usual : earlierRun(planned, say) ?? usual),
  );
  // deno-lint-ignore require-await
  return folder.locked(async () => {
    const isSaved = folder.has('plan.json') && folder.readText('plan.json') === planned.text;
    const frozen = !isSaved && folder.has('rows.jsonl') ? folder.readPlan() : planned;
    if (frozen === planned) {
      planned.pinner.copyTo(folder.blobs);
      if (!isSaved) folder.savePlan(planned);
    } else {
      const changes = changesBetween(frozen.plan, planned.plan);
      if (changes.length) {
        throw tampered(
          `${folder.dir} has rows of a plan that differs in ${
            some(changes)
          }; undo that change, or give another folder with -o${isRegrading(changes) ? `; ${regrade(folder.dir)}` : ''}`,
        );
      }
      say?.(`Going on with plan ${frozen.hash.slice(0, 12)} in ${folder.dir}, which differs at most in its budget.`);
    }
    folder.setStudyDir(planned.pinner.dir);
    return [folder, frozen];
  });
}

/** What --dry-run shows of a plan that is not saved. */
export function previewPlanned({ plan, pinner }: Planned): string {
  const blobs = new Blobs(scratchDir());
  pinner.copyTo(blobs);
  return preview(plan, blobs);
}
