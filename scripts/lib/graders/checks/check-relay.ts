// A check that needs a model reaches it as an agent does: through the relay, which holds the key and meters each call.
import { generatorOf } from '../../generators/generator.ts';
import { type Host, requireKey } from '../../host/host.ts';
import { studyFilesIn } from '../../records/command-words.ts';
import { type Case, keyTrees } from '../../records/plan.ts';
import { Relay } from '../../sandbox/relay.ts';
import type { ChecksSettings } from './settings.ts';

const VARIABLE = /(OPENAI|ANTHROPIC)_BASE_URL/;

/** Whether the command, its scripts or the study's own hidden files look for a model's address. */
function asksForModel(command: string[], { design: { trees, pins }, blobs }: Host, { key }: Case): boolean {
  const { check } = keyTrees(key), hidden = Object.values(check ? trees[check] : {}).map(({ sha256 }) => sha256);
  const files = [...hidden, ...studyFilesIn(command).flatMap((name) => pins.code[name] ?? [])];
  return [...command, ...files.map(blobs.text)].some((text) => VARIABLE.test(text));
}

/** The model is the grader's own. Without one, checks that ask for a model get the first arm's, in every arm. */
export function relayFor(
  { command, baseUrl, apiKeyEnv, prices }: ChecksSettings,
  host: Host,
  kase: Case,
): Relay | undefined {
  const [first] = host.design.arms, agent = generatorOf(first.generator);
  const model = baseUrl
    ? {
      url: new URL(baseUrl).pathname === '/' ? baseUrl.replace(/\/*$/, '/v1') : baseUrl,
      keyVariable: apiKeyEnv,
      prices,
    }
    : { url: agent.workspace?.endpoint, keyVariable: agent.keyVariable, prices: prices ?? first.prices };
  if (!model.url || !(baseUrl || asksForModel(command, host, kase))) return undefined;
  const endpoint = { url: model.url, key: model.keyVariable && requireKey(model.keyVariable) };
  return new Relay({ endpoint, hosts: [], prices: model.prices, mask: host.mask, affords: () => true });
}
