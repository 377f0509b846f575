import { unfenced } from '../generators/reply.ts';
import { tryJson } from '../records/parse.ts';
import { explain } from '../host/process.ts';
import { requireEnv } from '../host/host.ts';
import type { Grader, OpenGrader } from './types.ts';
import { readVerdict } from './verdict-json.ts';

export const open: OpenGrader<'command'> = ({ command }, context) => {
  const site = context.site();
  site.design.env.forEach(requireEnv);
  let opened: Promise<Required<Grader>> | undefined;
  const checks = () => opened ??= import('./checks.ts').then(({ openChecks }) => openChecks(command, site));
  return {
    check: async (kase, arm) => kase.key.checks ? (await checks()).check(kase, arm) : [],
    close: async () => (await opened)?.close(),
    async grade(given, { key, ...task }, arm) {
      if (key.checks) return (await checks()).grade(given, { key, ...task }, arm);
      const { answer, evidence } = given;
      const kase = { ...task.vars, ...key, id: task.id, stratum: task.stratum };
      const input = JSON.stringify({ answer, code: unfenced(answer), evidence, case: kase });
      const finished = await site.run(command, { task, arm }, input);
      // An exit code alone is no verdict: a grader that crashes exits with 1 too.
      const verdict = !finished.fault && readVerdict(tryJson(finished.stdout));
      return verdict ||
        {
          outcome: 'ungradable',
          detail: `the grader did not print {"correct": true or false}; it ${explain(finished)}`,
        };
    },
  };
};
