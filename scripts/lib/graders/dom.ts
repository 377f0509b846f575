import { type Dom, openDom } from '../dom/mod.ts';
import type { DomTask, Scenarios } from '../dom/task.ts';
import { unfenced } from '../generators/reply.ts';
import type { Arm, Case } from '../records/plan.ts';
import { lookUp } from '../records/template.ts';
import type { OpenGrader } from './types.ts';

const taskOf = ({ key, ...task }: Case): DomTask => ({
  html: lookUp('html', { task })!,
  on: lookUp('on', { task }),
  reference: key.reference as string,
  scenarios: key.scenarios as Scenarios,
});

export const open: OpenGrader<'dom'> = ({ language, engine }, context) => {
  const { design: { clock }, blobs } = context.site();
  const byScript = new Map<string | undefined, Promise<Dom>>();
  function domFor({ engineScript }: Partial<Arm> = {}): Promise<Dom> {
    if (!byScript.has(engineScript)) {
      byScript.set(
        engineScript,
        openDom({ language, engine, clock, script: engineScript && blobs.text(engineScript) }),
      );
    }
    return byScript.get(engineScript)!;
  }
  return {
    grade: async ({ answer }, kase, arm) => (await domFor(arm)).judge(taskOf(kase), unfenced(answer)),
    check: async (kase, arm) => (await domFor(arm)).check(taskOf(kase)),
    async close() {
      for (const dom of byScript.values()) await dom.then((opened) => opened.close(), () => {});
    },
  };
};
