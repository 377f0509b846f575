// OpenAI's APIs, which most other servers offer too.
import { openEndpoint } from '../api/endpoint.ts';
import { type Host, requireKey } from '../host/host.ts';
import { adapting, headerValues, httpFacts, keyVariableOf } from './http.ts';
import { chat } from './openai/chat.ts';
import { cutPromptCheck } from './openai/ollama.ts';
import { responses } from './openai/responses.ts';
import { Settings } from './openai/settings.ts';
import type { Generator, GeneratorFacts } from './types.ts';
import { OPENAI } from './vendors.ts';

const VENDOR = OPENAI.endpoint();

/** OpenAI's newer models take tools only on Responses. Every arm then uses it, so that the API is not what is compared. */
function needsResponses({ baseUrl, model, params, seed }: Settings, { design }: Host): boolean {
  const usesTools = design.arms.some(({ mcp }) => Object.keys(mcp).length);
  return !baseUrl && !params && seed === undefined && (usesTools || /-pro\b|codex/.test(model));
}

async function open(settings: Settings, host: Host, key?: string): Promise<Generator> {
  const { baseUrl = VENDOR, api: name = needsResponses(settings, host) ? 'responses' : 'chat' } = settings;
  const api = { chat, responses }[name], bodyOf = api.asking(settings, baseUrl);
  const headers = { ...key && { authorization: `Bearer ${requireKey(key)}` }, ...headerValues(settings.headers) };
  const { post, close } = await openEndpoint(baseUrl, api.path, headers, host);
  const refuseCutPrompt = cutPromptCheck(settings.model, baseUrl, headers);
  const generate = adapting(async (request, features) => {
    const reply = await post(bodyOf(request, features), request.slowDown);
    await refuseCutPrompt(request.messages, reply);
    return api.read(reply);
  });
  return { generate, close };
}

export const openai = {
  settings: Settings,
  describe(settings: Settings): GeneratorFacts {
    const key = keyVariableOf(settings, OPENAI.keyVariable);
    return {
      ...httpFacts(settings, settings.baseUrl ?? VENDOR, key),
      version: 2,
      open: (host) => open(settings, host, key),
    };
  },
};
