// Stand-ins for paid model APIs, which refuse what the real ones refuse and stream as they do.
// The fields come from the types of the SDKs openai 6.49.0 and @anthropic-ai/sdk 1.25.0, and the rules from each provider's docs.
// The model calls the first tool that it is offered, and then answers with the tool's result. With no tool it says "0".
import { fakeApi } from './harness.ts';

const FIELDS = {
  chat:
    'messages model audio frequency_penalty logit_bias logprobs max_completion_tokens max_tokens metadata modalities n ' +
    'parallel_tool_calls prediction presence_penalty reasoning_effort response_format seed service_tier stop store stream ' +
    'stream_options temperature tool_choice tools top_logprobs top_p user verbosity web_search_options',
  responses:
    'background conversation include input instructions max_output_tokens metadata model parallel_tool_calls ' +
    'previous_response_id reasoning service_tier store stream stream_options temperature text tool_choice tools top_p truncation user',
  messages:
    'max_tokens messages model cache_control container metadata output_config service_tier stop_sequences stream ' +
    'system thinking tool_choice tools',
};

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const refuse = (message, status = 400) => {
  throw [status, { error: { type: 'invalid_request_error', message } }];
};

export const events = (list, end = '') => [
  200,
  list.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join('') + end,
  { 'content-type': 'text/event-stream' },
];

export const chatStream = (deltas, finish_reason, usage) =>
  events([
    ...deltas.map((delta) => ({ model: 'm-1', choices: [{ index: 0, delta, finish_reason: null }] })),
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    ...usage ? [{ choices: [], usage }] : [],
  ], 'data: [DONE]\n\n');

function checkCommon(api, body, names) {
  const unknown = Object.keys(body).find((field) => !FIELDS[api].split(' ').includes(field));
  if (unknown) refuse(`Unknown parameter: '${unknown}'.`);
  if (body.tools?.length === 0) refuse("Invalid 'tools': empty array.");
  if (names?.some((name) => !/^[a-zA-Z0-9_-]{1,64}$/.test(name))) {
    refuse('Invalid tool name: it does not match the pattern.');
  }
}

/** What each provider of chat completions adds to a tool call's message, and wants back. */
const STATE = {
  deepseek: {
    deltas: [{ reasoning_content: 'Let me ' }, { reasoning_content: 'look.' }],
    isBack: (m) => m.reasoning_content === 'Let me look.',
  },
  openrouter: {
    deltas: [{ reasoning_details: [{ type: 'reasoning.encrypted', data: 'sealed', index: 0 }] }],
    isBack: (m) => m.reasoning_details?.[0].data === 'sealed',
  },
  gemini: {
    call: { extra_content: { google: { thought_signature: 'signed' } } },
    isBack: (m) => m.tool_calls[0].extra_content?.google.thought_signature === 'signed',
  },
};

function chat(body, provider) {
  const { messages, tools, stream, stream_options } = body, state = STATE[provider];
  checkCommon('chat', body, tools?.map((tool) => tool.function.name));
  if (stream_options && !stream) refuse("The 'stream_options' parameter is only allowed when 'stream' is enabled.");
  const called = messages.find((message) => message.tool_calls), result = messages.find(({ role }) => role === 'tool');
  if (called && result?.tool_call_id !== called.tool_calls[0].id) refuse('Each tool call needs a tool message.');
  if (called && state?.isBack(called) === false) refuse('The reasoning must be passed back to the API.');
  const usage = stream_options?.include_usage && { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
  if (!tools || result) {
    return chatStream(halves(result?.content ?? '0').map((content) => ({ content })), 'stop', usage);
  }
  const call = {
    index: 0,
    id: 'call_1',
    type: 'function',
    function: { name: tools[0].function.name, arguments: '' },
    ...state?.call,
  };
  const pieces = halves('{"a":40,"b":2}').map((piece) => ({ index: 0, function: { arguments: piece } }));
  const deltas = [
    { role: 'assistant', content: null },
    ...state?.deltas ?? [],
    ...[call, ...pieces].map((one) => ({ tool_calls: [one] })),
  ];
  return chatStream(deltas, 'tool_calls', usage);
}

function responses(body) {
  const { input, tools, store, include } = body, find = (type) => input.find((item) => item.type === type);
  checkCommon('responses', body, tools?.map(({ name }) => name));
  const result = find('function_call_output');
  if (result && result.call_id !== find('function_call')?.call_id) {
    refuse('No tool call found for function call output.');
  }
  if (result && !find('reasoning')) {
    refuse("Item of type 'function_call' was provided without its required 'reasoning' item.");
  }
  if (result && store === false && !find('reasoning').encrypted_content) refuse("Item with id 'rs_1' not found.", 404);
  const reasoning = { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: include && 'sealed' };
  const output = tools && !result
    ? [reasoning, {
      type: 'function_call',
      id: 'fc_1',
      call_id: 'call_1',
      name: tools[0].name,
      arguments: '{"a":40,"b":2}',
    }]
    : [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: result?.output ?? '0' }] }];
  const usage = {
    input_tokens: 100,
    output_tokens: 10,
    output_tokens_details: { reasoning_tokens: 6 },
    total_tokens: 110,
  };
  return events([
    { type: 'response.created', response: { status: 'in_progress', output: [] } },
    ...output.map((item) => ({ type: 'response.output_item.done', item })),
    { type: 'response.completed', response: { status: 'completed', model: 'm-1', error: null, output, usage } },
  ]);
}

function messages(body, headers) {
  const { tools } = body, blocks = body.messages.flatMap(({ content }) => content);
  checkCommon('messages', body, tools?.map(({ name }) => name));
  if (!headers['anthropic-version'] || !body.max_tokens) refuse('anthropic-version and max_tokens are required.');
  if (body.messages.some(({ role }) => role === 'system')) refuse('Unexpected role "system".');
  const result = blocks.find(({ type }) => type === 'tool_result');
  if (result && !blocks.some(({ thinking, signature }) => thinking === 'Let me look.' && signature === 'signed')) {
    refuse('`thinking` blocks in the latest assistant message cannot be modified.');
  }
  const block = (index, content_block, deltas) => [
    { type: 'content_block_start', index, content_block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
  const calls = tools && !result;
  return events([
    {
      type: 'message_start',
      message: { model: 'm-1', content: [], stop_reason: null, usage: { input_tokens: 100, output_tokens: 1 } },
    },
    { type: 'ping' },
    ...block(0, { type: 'thinking', thinking: '' }, [
      ...halves('Let me look.').map((thinking) => ({ type: 'thinking_delta', thinking })),
      { type: 'signature_delta', signature: 'signed' },
    ]),
    ...calls
      ? block(
        1,
        { type: 'tool_use', id: 'toolu_1', name: tools[0].name, input: {} },
        halves('{"a":40,"b":2}').map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      )
      : block(
        1,
        { type: 'text', text: '' },
        halves(result?.content ?? '0').map((text) => ({ type: 'text_delta', text })),
      ),
    { type: 'message_delta', delta: { stop_reason: calls ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 10 } },
    { type: 'message_stop' },
  ]);
}

export const providerApi = (t, provider) =>
  fakeApi(t, (body, _, { url, headers }) => {
    try {
      if (url.endsWith('/messages')) return messages(body, headers);
      return url.endsWith('/responses') ? responses(body) : chat(body, provider);
    } catch (refusal) {
      return refusal;
    }
  });
