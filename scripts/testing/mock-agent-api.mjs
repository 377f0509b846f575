// Runs armslength against a stand-in for the paid APIs of agents' CLIs, in a network that has only loopback.
// Stdin is {argv, steps, port}. The stand-in plays the step that follows those in a request's history, so it keeps no state.
// A step is {shell}, {create: file}, {mcp: [server, tool]}, {tool: [name, input]}, {answer, stop?} or {status, body}.
// A request for structured output is a judge's, and gets the step that has `isJudge`.
// Stdout is the result, with the requests.
import assert from 'node:assert';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { networkInterfaces } from 'node:os';
import process from 'node:process';
import { spawn } from 'node:child_process';
import { json, text } from 'node:stream/consumers';

assert.deepEqual(Object.keys(networkInterfaces()), ['lo']);
const { argv, steps, port } = await json(process.stdin), requests = [];

const patchFor = (file) => `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${file}\n+new\n*** End Patch\nEOF`;

function responses({ input, model }, play) {
  const at = input.filter(({ type, role }) => type === 'function_call' || role === 'assistant').length;
  return play(at, ({ create, shell = create && patchFor(create), mcp, answer, stop }) => {
    const call = { type: 'function_call', call_id: `call_${at}` };
    const item = shell
      ? { ...call, name: 'exec_command', arguments: JSON.stringify({ cmd: shell }) }
      : mcp
      ? { ...call, namespace: `mcp__${mcp[0]}`, name: mcp[1], arguments: '{}' }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: answer }] };
    const usage = {
      input_tokens: 100,
      input_tokens_details: { cached_tokens: 40 },
      output_tokens: 10,
      total_tokens: 110,
    };
    const response = { id: `resp_${at}`, model, usage };
    return [
      { type: 'response.created', response: { id: response.id } },
      { type: 'response.output_item.done', item },
      stop
        ? {
          type: 'response.incomplete',
          response: { ...response, incomplete_details: { reason: 'max_output_tokens' } },
        }
        : { type: 'response.completed', response },
    ];
  });
}

function messages({ messages, model }, play) {
  const at = messages.filter(({ role }) => role === 'assistant').length;
  return play(at, ({ shell, create, mcp, tool, answer, stop }) => {
    const name = shell ? 'Bash' : create ? 'Write' : mcp ? `mcp__${mcp.join('__')}` : tool?.[0];
    const input = shell
      ? { command: shell }
      : create
      ? { file_path: `/sandbox/workspace/${create}`, content: 'new\n' }
      : tool?.[1] ?? {};
    const usage = { input_tokens: 60, cache_read_input_tokens: 40, output_tokens: 1 };
    const [content_block, delta] = name
      ? [
        { type: 'tool_use', id: `toolu_${at}`, name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      ]
      : [{ type: 'text', text: '' }, { type: 'text_delta', text: answer }];
    const stop_reason = name ? 'tool_use' : stop ? 'max_tokens' : 'end_turn';
    return [
      {
        type: 'message_start',
        message: { id: `msg_${at}`, type: 'message', role: 'assistant', model, content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 10 } },
      { type: 'message_stop' },
    ];
  });
}

function chat({ messages, model }, play) {
  const at = messages.filter(({ role }) => role === 'assistant').length;
  return play(at, ({ shell, tool = shell && ['bash', { command: shell }], answer = null }) => {
    const call = tool &&
      { index: 0, id: `call_${at}`, type: 'function', function: { name: tool[0], arguments: JSON.stringify(tool[1]) } };
    const message = { role: 'assistant', content: answer, tool_calls: call && [call] };
    const choice = { index: 0, message, delta: message, finish_reason: call ? 'tool_calls' : 'stop' };
    return [{
      id: `chat_${at}`,
      model,
      choices: [choice],
      usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
    }];
  });
}

const server = createServer(async (request, response) => {
  const body = await json(request);
  requests.push({ url: request.url, key: request.headers['x-api-key'] ?? request.headers.authorization, body });
  (body.input ? responses : request.url.endsWith('/completions') ? chat : messages)(body, (at, eventsOf) => {
    const step = body.output_config?.format
      ? steps.find(({ isJudge }) => isJudge)
      : steps[Math.min(at, steps.length - 1)];
    if (step.status) return response.writeHead(step.status).end(JSON.stringify(step.body));
    if (!body.stream) {
      return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(eventsOf(step)[0]));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' })
      .end(
        eventsOf(step).map((event) => `event: ${event.type ?? 'message'}\ndata: ${JSON.stringify(event)}\n\n`).join(''),
      );
  });
});
await once(server.listen(port, '127.0.0.1'), 'listening');
const child = spawn(argv[0], argv.slice(1), { stdio: ['ignore', 'pipe', 'pipe'] });
const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
server.close();
console.log(JSON.stringify({ code, stdout, stderr, requests }));
