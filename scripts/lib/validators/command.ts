import { unfenced } from '../generators/reply.ts';
import { CallFailure } from '../generators/types.ts';
import { tryJson } from '../records/parse.ts';
import { type Arm, filesFor, type Task } from '../records/plan.ts';
import { Feedback, type Reply } from '../records/rows.ts';
import { explain } from '../host/process.ts';
import type { Site } from '../host/host.ts';
import { withWorkspace } from '../host/scratch.ts';

/** Checks an answer while knowing nothing of the key. */
export interface Validator {
  validate(reply: Reply, task: Task): Promise<Feedback>;
  close?(): Promise<void>;
}

export async function openValidator(site: Site, arm: Arm): Promise<Validator> {
  const { design, blobs } = site, spec = arm.loop!.feedback;
  if (spec.type !== 'command') {
    const { openDom } = await import('../dom/mod.ts');
    const script = arm.engineScript && blobs.text(arm.engineScript);
    const dom = await openDom({ language: spec.type, engine: 'linkedom', clock: design.clock, script });
    return { validate: ({ answer }) => dom.validate(unfenced(answer)), close: () => dom.close() };
  }
  const usesWorkspace = spec.command.some((word) => /\{\{\s*workspace/.test(word));
  const inspector = arm.generator.type === 'agent'
    ? await (await import('./sandboxed.ts')).openInspector(site, arm, spec.command, arm.generator.pins)
    : undefined;
  return {
    close: inspector?.close,
    async validate(reply, task) {
      const stdin = JSON.stringify({ answer: reply.answer, code: unfenced(reply.answer) });
      const run = (workspace?: string) => site.run(spec.command, { arm, task, workspace }, stdin);
      const finished = await (inspector?.run(reply, task, stdin) ??
        (usesWorkspace ? withWorkspace(filesFor(design, arm, task), blobs, design.clock, run) : run()));
      // Linters exit non-zero when they find something, so only what was printed counts.
      const feedback = !finished.fault && Feedback.safeParse(tryJson(finished.stdout)).data;
      if (feedback) return feedback;
      throw new CallFailure('error', `the feedback command did not print {ok, diagnostics}; it ${explain(finished)}`);
    },
  };
}
