// A Harbor job: a folder with a result.json for each trial. An arm is an agent with a model, and a task is a case.
import { existsSync, readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import * as z from 'zod';
import { badInput } from '../errors.ts';
import { validate } from '../input/validate.ts';
import { meter, type Spend } from '../records/spend.ts';
import { clip, quoted, suggest } from '../words.ts';
import { soundsBare } from './arms.ts';
import { amount, oneLine, readJsonObject } from './texts.ts';
import type { ImportedRow, Importer, ReadOptions, Source } from './types.ts';

const Span = z.object({ started_at: z.string().nullish(), finished_at: z.string().nullish() });
const Trial = z.object({
  task_name: z.string(),
  started_at: z.string().nullish(),
  config: z.object({
    agent: z.object({
      name: z.string().nullish(),
      model_name: z.string().nullish(),
      skills: z.array(z.unknown()).nullish(),
    }),
  }),
  verifier_result: z.object({ rewards: z.record(z.string(), z.number().nullable()).nullish() }).nullish(),
  exception_info: z.object({ exception_type: z.string(), exception_message: z.string().default('') }).nullish(),
  agent_result: z.object({ n_input_tokens: amount, n_cache_tokens: amount, n_output_tokens: amount, cost_usd: amount })
    .nullish(),
  agent_execution: Span.nullish(),
});
type Trial = z.infer<typeof Trial> & { place: string };

/** These endings are the agent's own doing. Any other is an outage of the model, the environment or the verifier. */
const OWN_ENDINGS = /^(AgentTimeout|OutputTokenExceeded|ContextWindowExceeded|AgentSafetyRefusal)Error$/;
/** Older releases report an API's failure as a plain exit code. */
const API_FAULT = /API.?Error|rate.?limit|overloaded|quota|credit balance|unauthorized|stream disconnected/i;

function errorOf({ exception_info: exception, agent_result: used }: Trial): string | undefined {
  if (!exception) return undefined;
  const { exception_type: type, exception_message: message } = exception;
  const gaveUp = type === 'NonZeroAgentExitCodeError' && used?.n_output_tokens && !API_FAULT.test(message.slice(-2000));
  const neverBegan = type === 'AgentTimeoutError' && used?.n_output_tokens === 0;
  return gaveUp || (OWN_ENDINGS.test(type) && !neverBegan) ? undefined : `${type}: ${clip(oneLine(message), 500)}`;
}

function scoreOf(
  { verifier_result: result, exception_info: exception, place }: Trial,
  asked?: string,
): number | undefined {
  const rewards = result?.rewards ?? {},
    names = Object.keys(rewards),
    name = asked ?? (names.length === 1 ? names[0] : 'reward');
  if (!names.length) return exception ? 0 : undefined;
  if (names.includes(name)) return rewards[name] ?? undefined;
  throw badInput(`${place}: there is no reward named ${quoted(name)}; with --score, ${suggest(name, names)}`);
}

function spendOf({ agent_result: used, agent_execution: span }: Trial): Spend {
  const ms = Date.parse(span?.finished_at ?? '') - Date.parse(span?.started_at ?? '');
  return meter({
    inputTokens: used?.n_input_tokens,
    cachedTokens: used?.n_cache_tokens,
    outputTokens: used?.n_output_tokens,
    costUsd: used?.cost_usd,
    ms: ms >= 0 ? ms : undefined,
  });
}

const trialFiles = (dir: string): string[] =>
  readdirSync(dir).sort().map((name) => join(dir, name, 'result.json')).filter(existsSync);

function read(dir: string, { score }: ReadOptions): Source {
  const files = trialFiles(dir), job = basename(resolve(dir)), repeats = new Map<string, number>();
  // A trial has no number, so a task's trials are numbered as they started.
  const trials = files.map((place): Trial => ({ ...validate(Trial, readJsonObject(place), place), place }))
    .sort((a, b) => Date.parse(a.started_at!) - Date.parse(b.started_at!) || 0);
  const traitsOf = ({ config: { agent } }: Trial): string =>
    JSON.stringify([`${agent.name ?? ''}${agent.skills?.length ? ' with skills' : ''}`, agent.model_name ?? '']);
  const arms = [...new Set(trials.map(traitsOf))].sort();
  return {
    kind: 'Harbor',
    files,
    arms: arms.map((traits) => JSON.parse(traits)),
    results: trials.map((trial): ImportedRow => {
      const { place, task_name: id, config: { agent } } = trial,
        arm = arms.indexOf(traitsOf(trial)),
        key = `${arm} ${id}`;
      repeats.set(key, (repeats.get(key) ?? 0) + 1);
      return {
        place,
        case: id,
        arm,
        repeat: repeats.get(key)!,
        score: scoreOf(trial, score),
        isBare: !agent.skills?.length && (soundsBare(job) || !/skill/i.test(job)),
        more: { error: errorOf(trial), model: agent.model_name ?? undefined, spend: spendOf(trial) },
      };
    }),
  };
}

export const harbor: Importer = {
  name: "a Harbor job's folder",
  recognises: ({ path, isFolder }) => isFolder && trialFiles(path).length > 0,
  open: ({ path }, options) => read(path, options),
};
