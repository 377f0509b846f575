// Chat completions, as OpenAI and most other servers offer them.
import * as z from 'zod';
import { CallFailure, failureOf } from '../host/call-failure.ts';
import { type Host, requireKey } from '../host/host.ts';
import { firstIssue } from '../records/parse.ts';
import { text } from '../records/settings.ts';
import { withoutReasoning } from '../replies/reasoning.ts';
import {
  httpFacts,
  HttpSettings,
  keyVariableOf,
  openEndpoint,
  reportedAmount as amount,
  withOptionalSchema,
} from './http.ts';
import type { Answered, Generator, GeneratorFacts, Message } from './types.ts';

const Settings = HttpSettings.extend({
  type: z.literal('openai'),
  seed: z.int().optional(),
  reasoningEffort: text.optional(),
});
type Settings = z.infer<typeof Settings>;

const Completion = z.object({
  model: z.string().nullish().catch(undefined),
  choices: z.array(z.object({
    finish_reason: z.string().nullish(),
    error: z.unknown().optional(),
    message: z.object({
      content: z.union([z.string(), z.array(z.object({ type: z.string(), text: z.string().optional() }))]).nullish(),
      refusal: z.string().nullish(),
      tool_calls: z.array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }))
        .nullish(),
    }).default({}),
  })).min(1),
  usage: z.object({
    prompt_tokens: amount,
    completion_tokens: amount,
    cost: amount,
    prompt_tokens_details: z.object({ cached_tokens: amount }).nullish(),
    completion_tokens_details: z.object({ reasoning_tokens: amount }).nullish(),
  }).nullish().catch(undefined),
});

function wireMessage(message: Message): object {
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.id, content: message.content };
  if (message.role !== 'assistant') {
    const { role, content: text, images } = message;
    const parts = images?.map(({ mediaType, data }) => ({
      type: 'image_url',
      image_url: { url: `data:${mediaType};base64,${data}` },
    }));
    return { role, content: parts ? [...parts, { type: 'text', text }] : text };
  }
  const calls = message.toolCalls?.map(({ id, name, input }) => ({
    id,
    type: 'function',
    function: { name, arguments: input },
  }));
  return { role: 'assistant', content: message.content, tool_calls: calls };
}

function readCompletion(body: unknown): Answered {
  const parsed = Completion.safeParse(body);
  if (!parsed.success) {
    throw new CallFailure('malformed', `the reply is not a chat completion (${firstIssue(parsed.error)})`);
  }
  const { model, usage, choices: [{ message, finish_reason: reason, error }] } = parsed.data;
  if (error || reason === 'error') throw failureOf(502, JSON.stringify({ error }));
  const content = Array.isArray(message.content)
    ? message.content.map((part) => part.type === 'text' ? part.text : '').join('')
    : message.content;
  const toolCalls = message.tool_calls?.map((call) => ({
    id: call.id,
    name: call.function.name,
    input: call.function.arguments,
  }));
  return {
    // Some servers leave in the text what others put in a field of its own.
    answer: withoutReasoning(content || message.refusal || '', 'think'),
    ended: message.refusal || reason === 'content_filter' ? 'refused' : reason === 'length' ? 'cutoff' : undefined,
    model: model ?? undefined,
    toolCalls: toolCalls?.length ? toolCalls : undefined,
    spend: {
      inputTokens: usage?.prompt_tokens ?? undefined,
      outputTokens: usage?.completion_tokens ?? undefined,
      cachedTokens: usage?.prompt_tokens_details?.cached_tokens ?? undefined,
      reasoningTokens: usage?.completion_tokens_details?.reasoning_tokens ?? undefined,
      costUsd: usage?.cost ?? undefined,
    },
  };
}

async function open(spec: Settings, host: Host, key?: string): Promise<Generator> {
  const { baseUrl = 'https://api.openai.com/v1' } = spec;
  const headers: Record<string, string> = key ? { authorization: `Bearer ${requireKey(key)}` } : {};
  const endpoint = await openEndpoint(baseUrl, '/chat/completions', headers, host);
  // OpenAI's reasoning models reject the older name, and Ollama ignores the newer one.
  const cap = /\bopenai\.(azure\.)?com$/.test(new URL(baseUrl).hostname) ? 'max_completion_tokens' : 'max_tokens';
  const settings = JSON.parse(JSON.stringify({
    model: spec.model,
    temperature: spec.temperature,
    top_p: spec.topP,
    [cap]: spec.maxTokens,
    reasoning_effort: spec.reasoningEffort,
    ...spec.params,
  }));
  return {
    generate: withOptionalSchema(async ({ messages, tools, schema, repeat, slowDown }) =>
      readCompletion(
        await endpoint.post({
          // One seed for every repeat would make the repeats copies of each other.
          seed: spec.seed === undefined ? undefined : spec.seed + repeat - 1,
          response_format: schema && { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } },
          ...settings,
          messages: messages.map(wireMessage),
          tools: tools?.map(({ name, description, inputSchema }) => ({
            type: 'function',
            function: { name, description, parameters: inputSchema },
          })),
        }, slowDown),
      )
    ),
    close: endpoint.close,
  };
}

export const openai = {
  settings: Settings,
  describe(settings: Settings): GeneratorFacts {
    const keyVariable = keyVariableOf(settings, 'OPENAI_API_KEY');
    return { ...httpFacts(settings), version: 1, keyVariable, open: (host) => open(settings, host, keyVariable) };
  },
};
