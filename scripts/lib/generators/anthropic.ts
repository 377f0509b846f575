// Anthropic's Messages API.
import * as z from 'zod';
import { messageOf } from '../errors.ts';
import { CallFailure, pastOurLimit } from '../host/call-failure.ts';
import { type Host, requireKey } from '../host/host.ts';
import { firstIssue, tryJson } from '../records/parse.ts';
import type { Reply } from '../records/rows.ts';
import { count } from '../words.ts';
import {
  httpFacts,
  HttpSettings,
  keyVariableOf,
  openEndpoint,
  reportedAmount as amount,
  withOptionalSchema,
} from './http.ts';
import type { Answered, Generator, GeneratorFacts, Message, Request } from './types.ts';

const Settings = HttpSettings.extend({ type: z.literal('anthropic') });
type Settings = z.infer<typeof Settings>;

/** The API needs a limit, and thinking counts towards it. */
const DEFAULT_MAX_TOKENS = 32_000;

const Response = z.object({
  model: z.string().nullish().catch(undefined),
  stop_reason: z.string().nullish(),
  content: z.array(z.looseObject({ type: z.string() })),
  usage: z.object({
    input_tokens: amount,
    output_tokens: amount,
    cache_read_input_tokens: amount,
    cache_creation_input_tokens: amount,
    output_tokens_details: z.object({ thinking_tokens: amount }).nullish(),
  }).nullish().catch(undefined),
});

const ENDINGS = new Map<unknown, Reply['ended']>([
  ['refusal', 'refused'],
  ['max_tokens', 'cutoff'],
  ['model_context_window_exceeded', 'cutoff'],
]);

/** The API joins neighbouring messages of one role, so each tool result may be its own. */
function wireMessage(message: Message): object {
  if (message.role === 'tool') {
    const { id, content, failed } = message;
    return { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content, is_error: failed }] };
  }
  if (message.role === 'user' && message.images) {
    const images = message.images.map(({ mediaType, data }) => ({
      type: 'image',
      source: { type: 'base64', media_type: mediaType, data },
    }));
    return { role: 'user', content: [...images, { type: 'text', text: message.content }] };
  }
  // Thinking blocks must go back untouched with the tool calls that they led to. Empty text is rejected.
  const blocks = message.role === 'assistant' && message.toolCalls && tryJson(String(message.state));
  return { role: message.role, content: blocks || message.content.trim() && message.content || '(no answer)' };
}

/** `ourLimit` is the most tokens that were asked for, if the study did not choose that. */
function readResponse(body: unknown, ourLimit?: number): Answered {
  const parsed = Response.safeParse(body);
  if (!parsed.success) throw new CallFailure('malformed', `the reply is not a message (${firstIssue(parsed.error)})`);
  const { model, stop_reason: reason, content, usage } = parsed.data;
  const spend = {
    inputTokens: typeof usage?.input_tokens === 'number'
      ? usage.input_tokens + (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0)
      : undefined,
    outputTokens: usage?.output_tokens ?? undefined,
    cachedTokens: usage?.cache_read_input_tokens ?? undefined,
    reasoningTokens: usage?.output_tokens_details?.thinking_tokens ?? undefined,
  };
  if (reason === 'schema_enforcement_failed' || reason === 'pause_turn') {
    throw new CallFailure('error', `the reply is unfinished (${reason})`, { spend });
  }
  if (reason === 'max_tokens' && ourLimit) throw pastOurLimit(count(ourLimit, 'token'), 'maxTokens', spend);
  const toolCalls = content.filter(({ type }) => type === 'tool_use')
    .map(({ id, name, input }) => ({ id: String(id), name: String(name), input: JSON.stringify(input ?? {}) }));
  return {
    answer: content.map((block) => block.type === 'text' ? block.text : '').join(''),
    ended: ENDINGS.get(reason),
    model: model ?? undefined,
    ...(toolCalls.length > 0 && { toolCalls, state: JSON.stringify(content) }),
    spend,
  };
}

async function open(spec: Settings, host: Host, key?: string): Promise<Generator> {
  // Later API versions reject temperature and top_p.
  const headers = { 'anthropic-version': '2023-06-01', ...(key && { 'x-api-key': requireKey(key) }) };
  const base = (spec.baseUrl ?? 'https://api.anthropic.com').replace(/\/v1\/?$/, '');
  const endpoint = await openEndpoint(base, '/v1/messages', headers, host);
  const hasOwnLimit = spec.maxTokens !== undefined || spec.params?.max_tokens !== undefined;
  let maxTokens = spec.maxTokens ?? DEFAULT_MAX_TOKENS;

  async function generate(request: Request): Promise<Answered> {
    const { messages, tools, schema, slowDown } = request, asked = maxTokens;
    const body = {
      model: spec.model,
      max_tokens: asked,
      temperature: spec.temperature,
      top_p: spec.topP,
      output_config: schema && { format: { type: 'json_schema', schema } },
      ...spec.params,
      system: messages.find(({ role }) => role === 'system')?.content,
      messages: messages.filter(({ role }) => role !== 'system').map(wireMessage),
      tools: tools?.map(({ name, description, inputSchema }) => ({ name, description, input_schema: inputSchema })),
    };
    try {
      return readResponse(await endpoint.post(body, slowDown), hasOwnLimit ? undefined : asked);
    } catch (error) {
      // A model that cannot write so much says how much it can.
      const most = Number(/max_tokens: \d+ > (\d+)/.exec(messageOf(error))?.[1]);
      if (hasOwnLimit || !(most < asked)) throw error;
      maxTokens = most;
      return await generate(request);
    }
  }
  return {
    generate: withOptionalSchema(generate),
    close: endpoint.close,
  };
}

export const anthropic = {
  settings: Settings,
  describe(settings: Settings): GeneratorFacts {
    const keyVariable = keyVariableOf(settings, 'ANTHROPIC_API_KEY');
    return { ...httpFacts(settings), version: 2, keyVariable, open: (host) => open(settings, host, keyVariable) };
  },
};
