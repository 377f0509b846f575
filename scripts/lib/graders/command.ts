import { unfenced } from '../generators/reply.ts';
import { tryJson } from '../records/parse.ts';
import { explain } from '../trials/process.ts';
import { requireEnv } from '../trials/site.ts';
import type { OpenGrader } from './types.ts';
import { readVerdict } from './verdict-json.ts';

export const open: OpenGrader<'command'> = ({ command }, context) => {
  const site = context.site();
  site.design.env.forEach(requireEnv);
  return {
    async grade({ answer, evidence }, { key, ...task }, arm) {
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
