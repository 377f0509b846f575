import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fewestCases } from '../analysis/stats/fewest.ts';
import { badInput, tampered } from '../errors.ts';
import { Blobs } from '../records/blobs.ts';
import { defaultFolder, RunFolder } from '../records/folder.ts';
import { type Frozen, type Plan, rowCount, supports } from '../records/plan.ts';
import { Roster } from '../records/roster.ts';
import { makePlan, type Planned, type PlanOptions } from '../study/make-plan.ts';
import { readRecorded } from '../study/recorded.ts';
import { readStudy } from '../study/study-file.ts';
import { plannedCalls, trialsOf } from '../trials/calls.ts';
import { scratchDir } from '../trials/workspace.ts';
import { count, grouped, some } from '../words.ts';
import { changesBetween } from './changes.ts';
import { preview } from './preview.ts';

/** Checks each file of recorded answers against the plan, and says what does not line up. */
function recordedNotes({ plan, pinner }: Planned): string[] {
  const fileOf = ({ generator }: Plan['arms'][0]): string[] => generator.type === 'recorded' ? [generator.file] : [];
  return [...new Set(plan.arms.flatMap(fileOf))].flatMap((file) => {
    const roster = new Roster(plan), seen = new Set<number>(), path = join(pinner.dir, file);
    const arms = plan.arms.filter((arm) => fileOf(arm)[0] === file);
    let lacking = arms.reduce((sum, arm) => sum + trialsOf(plan, arm), 0), stray = 0, firstStray = '';
    for (const saved of readRecorded(path)) {
      const trial = roster.find(saved);
      if (trial === undefined) {
        stray++;
        firstStray ||= saved.place;
        continue;
      }
      const arm = plan.arms[roster.armAt(trial)], round = arm.loop ? saved.round ?? 1 : 1;
      const slot = round * roster.size + trial;
      if (seen.has(slot)) throw badInput(`${saved.place}: this case, arm and repeat already has an answer; remove one`);
      seen.add(slot);
      if (round === 1 && arms.includes(arm) && supports(arm, plan.cases[roster.caseAt(trial)])) lacking--;
    }
    return [
      ...(lacking ? [`${path} has no answer for ${count(lacking, 'planned row')}, which will be missing.`] : []),
      ...(stray && !plan.smoke
        ? [`${count(stray, 'answer')} in ${path} match no planned row, the first at ${firstStray}.`]
        : []),
    ];
  });
}

function describe(planned: Planned): string[] {
  const { plan, hash } = planned, { arms, cases, repeats, budget } = plan, { least, most } = plannedCalls(plan);
  const paired = Math.min(
    ...arms.slice(1).map((arm) => cases.filter((kase) => supports(arm, kase) && supports(arms[0], kase)).length),
  );
  const fewest = fewestCases(arms.length - 1, plan.stopEarly);
  const isUnpriced = arms.some(({ generator, prices }) => !prices && ['openai', 'anthropic'].includes(generator.type));
  return [
    `Plan ${hash.slice(0, 12)}: ${count(cases.length, 'case')} x ${count(arms.length, 'arm')} x ${
      count(repeats, 'repeat')
    } = ` +
    `${count(rowCount(plan), 'row')}, ${most > least ? `${grouped(least)} to ` : ''}${count(most, 'call')}.`,
    !plan.smoke && paired < fewest &&
    `This design is too small ever to give a verdict: it pairs ${
      count(paired, 'case')
    }, and at least ${fewest} must move. Repeats do not add cases.`,
    budget.calls! < least && `The budget of ${count(budget.calls!, 'call')} will stop the run before it is complete.`,
    budget.usd !== undefined && isUnpriced &&
    'The budget in dollars can hold only if the API reports costs; add `prices` to be sure.',
    ...recordedNotes(planned),
  ].filter((line) => line !== false);
}

/** Reads, checks and freezes a study, and says what it plans. Nothing is saved. */
export async function planStudy(target: string, options: PlanOptions): Promise<Planned> {
  const planned = await makePlan(readStudy(target), options);
  for (const line of describe(planned)) options.say?.(line);
  return planned;
}

/** The run of this same study under another budget, whose paid rows should not be asked for again. */
function earlierRun(planned: Planned): string | undefined {
  const parent = dirname(defaultFolder(planned));
  return (existsSync(parent) ? readdirSync(parent) : []).sort()
    .filter((name) => name.slice(0, -12) === `${planned.plan.name}-`)
    .map((name) => join(parent, name))
    .find((dir) => {
      const folder = new RunFolder(dir);
      try {
        // A budget changes a plan's length by little, which spares reading most plans.
        const gap = Math.abs(statSync(folder.path('plan.json')).size - Buffer.byteLength(planned.text));
        return gap < 200 && folder.has('rows.jsonl') && !changesBetween(folder.readPlan().plan, planned.plan).length;
      } catch {
        // Another run's damage is not this run's concern.
        return false;
      }
    });
}

/** Saves a plan and its inputs. A folder that has rows keeps its plan, and takes no other study. */
export function savePlan(planned: Planned, out?: string, say?: (text: string) => void): Promise<[RunFolder, Frozen]> {
  const usual = defaultFolder(planned);
  const folder = new RunFolder(out ?? (new RunFolder(usual).has('rows.jsonl') ? usual : earlierRun(planned) ?? usual));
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
          }; undo that change, or give another folder with -o`,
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
