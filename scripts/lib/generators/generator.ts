import { badInput } from '../errors.ts';
import type { Arm } from '../records/plan.ts';
import type { GeneratorSpec } from '../records/settings.ts';
import type { Site } from '../host/host.ts';
import type { Generator, OpenGenerator } from './types.ts';

/** Each kind is loaded only when a study uses it. */
const KINDS: {
  [T in Exclude<GeneratorSpec['type'], 'external'>]: () => Promise<{ open: OpenGenerator<T> }>;
} = {
  openai: () => import('./openai.ts'),
  anthropic: () => import('./anthropic.ts'),
  command: () => import('./command.ts'),
  agent: () => import('./agent.ts'),
  recorded: () => import('./recorded.ts'),
};

export async function openGenerator(spec: GeneratorSpec, site: Site, arm: Arm): Promise<Generator> {
  if (spec.type === 'external') {
    throw badInput("this study's generator is external; let your agent answer through `armslength serve RUN`");
  }
  const { open } = await KINDS[spec.type]();
  return (open as OpenGenerator<GeneratorSpec['type']>)(spec, site, arm);
}
