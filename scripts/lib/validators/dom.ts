// The parsers of the DOM grader's two languages, as validators.
import * as z from 'zod';
import type { Host } from '../host/host.ts';
import type { Arm } from '../records/plan.ts';
import { codeIn } from '../replies/code.ts';
import type { Validator, ValidatorFacts } from './types.ts';

type Language = 'hyperscript' | 'javascript';

async function open(language: Language, { design, blobs }: Host, { engineScript }: Arm): Promise<Validator> {
  const { openDom } = await import('../dom/mod.ts');
  const script = engineScript && blobs.text(engineScript);
  const dom = await openDom({ language, engine: 'linkedom', clock: design.clock, script });
  try {
    await dom.load();
  } catch (error) {
    await dom.close();
    throw error;
  }
  return { validate: ({ answer }) => dom.validate(codeIn(answer)), close: () => dom.close() };
}

const describe = (settings: { type: Language }): ValidatorFacts => ({
  command: undefined,
  pin: () => settings,
  open: (host, arm) => open(settings.type, host, arm),
});

export const hyperscript = { settings: z.strictObject({ type: z.literal('hyperscript') }), describe };
export const javascript = { settings: z.strictObject({ type: z.literal('javascript') }), describe };
