// Puts a streamed reply together into the body that the same call would have had whole. The events say which API it is.
import { tryJson } from '../records/parse.ts';

/** An object from a server. Nothing about its fields can be assumed. */
// deno-lint-ignore no-explicit-any
export type Json = Record<string, any>;

/** The fields of a chat message that arrive in pieces. Any other arrives whole, perhaps again and again. */
const IN_PIECES = new Set(['content', 'refusal', 'reasoning', 'reasoning_content', 'arguments', 'text', 'summary']);
const isObject = (value: unknown): value is Json => typeof value === 'object' && value !== null;

/** Gemini gives every tool call the same index, or none, so a new id starts a new one. */
const continues = (item: Json, part: Json): boolean =>
  item.index === part.index && (!part.id || !item.id || item.id === part.id) && (!part.type || item.type === part.type);

function merge(into: Json, delta: Json): Json {
  for (const [key, part] of Object.entries(delta)) {
    const sofar = Object.hasOwn(into, key) ? into[key] : undefined;
    if (key === '__proto__') continue;
    if (Array.isArray(sofar) || (Array.isArray(part) && sofar)) {
      // Mistral sends some of a message's content as parts, and the rest as text.
      const [items, parts] = [sofar, part].map((one) =>
        typeof one === 'string' ? [{ type: 'text', text: one }] : one ?? []
      );
      for (const one of parts) {
        merge(items.findLast((item: Json) => continues(item, one)) ?? items[items.push({}) - 1], one);
      }
      into[key] = items;
    } else if (isObject(sofar) && isObject(part)) merge(sofar, part);
    else if (typeof sofar === 'string' && IN_PIECES.has(key)) into[key] += part ?? '';
    else if (sofar === undefined || part) into[key] = part;
  }
  return into;
}

export class StreamedBody {
  readonly body: Json = {};
  /** Whether the server said that the stream is over. */
  isDone = false;
  /** The JSON of each tool's input so far, by its block. */
  readonly #inputs: string[] = [];

  #chat({ choices, usage, model, system_fingerprint }: Json): void {
    const { body } = this, [{ delta, message, ...ending } = {}] = choices ?? [];
    const [choice] = body.choices ??= [{ message: {} }];
    merge(choice.message, delta ?? message ?? {});
    merge(choice, { finish_reason: ending.finish_reason, error: ending.error });
    Object.assign(body, usage && { usage }, model && { model }, system_fingerprint && { system_fingerprint });
  }

  #messages({ type, message, index, content_block, delta, usage }: Json): void {
    const { body } = this, block = body.content?.[index];
    if (type === 'message_start') Object.assign(body, message, { content: [] });
    else if (type === 'content_block_start') body.content.push(content_block);
    else if (type === 'content_block_stop' && this.#inputs[index]) block.input = tryJson(this.#inputs[index]) ?? {};
    else if (type === 'message_stop') this.isDone = true;
    else if (type === 'message_delta') {
      // Its counts are running totals.
      Object.assign(body, delta, { usage: merge(body.usage ?? {}, usage ?? {}) });
    } else if (type === 'content_block_delta') {
      if (delta.partial_json) this.#inputs[index] = (this.#inputs[index] ?? '') + delta.partial_json;
      if (delta.citation) (block.citations ??= []).push(delta.citation);
      for (const key of ['text', 'thinking', 'signature']) if (delta[key]) block[key] = (block[key] ?? '') + delta[key];
    }
  }

  #responses({ type, item, response }: Json): void {
    const output = this.body.output ??= [];
    if (type === 'response.output_item.done') output.push(item);
    if (!/^response\.(completed|incomplete|failed)$/.test(type)) return;
    Object.assign(
      this.body,
      { status: type.slice('response.'.length) },
      response,
      !response.output?.length && { output },
    );
    this.isDone = true;
  }

  /** Takes the data of one event. */
  add(data: string): void {
    const event = tryJson(data);
    this.isDone ||= data.trim() === '[DONE]';
    if (!isObject(event)) return;
    try {
      if (event.error || event.type === 'error') this.body.error = event.error ?? event;
      else if (/^(message|content_block)_/.test(event.type)) this.#messages(event);
      else if (/^response\./.test(event.type)) this.#responses(event);
      else if (event.choices || event.usage) this.#chat(event);
    } catch {
      this.body.error ??= { message: 'the stream holds an event that is out of order' };
    }
  }
}
