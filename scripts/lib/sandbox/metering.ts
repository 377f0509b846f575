// Reads usage and endings out of a model API's reply as it passes: OpenAI's two formats and Anthropic's, streamed or not.
import { StringDecoder } from 'node:string_decoder';
import * as z from 'zod';
import { tryJson } from '../records/parse.ts';
import type { Spend } from '../records/spend.ts';

const lenient = <T extends z.ZodType>(type: T) => type.optional().catch(undefined);
const amount = lenient(z.number().min(0)), word = lenient(z.string());
const details = lenient(z.object({ cached_tokens: amount, reasoning_tokens: amount, thinking_tokens: amount }));
const Usage = z.object({
  input_tokens: amount,
  output_tokens: amount,
  prompt_tokens: amount,
  completion_tokens: amount,
  cache_read_input_tokens: amount,
  cache_creation_input_tokens: amount,
  input_tokens_details: details,
  output_tokens_details: details,
  prompt_tokens_details: details,
  completion_tokens_details: details,
});
const Body = z.object({
  model: word,
  usage: lenient(Usage),
  error: z.unknown().optional(),
  stop_reason: word,
  incomplete_details: lenient(z.object({ reason: word })),
  choices: lenient(z.array(z.object({ finish_reason: word }))),
});
const Event = Body.extend({ type: word, message: lenient(Body), response: lenient(Body), delta: lenient(Body) });

const ENDINGS = new Map<string, 'cutoff' | 'refused'>([
  ['max_tokens', 'cutoff'],
  ['max_output_tokens', 'cutoff'],
  ['length', 'cutoff'],
  ['model_context_window_exceeded', 'cutoff'],
  ['refusal', 'refused'],
  ['content_filter', 'refused'],
]);

export class ReplyMeter {
  model?: string;
  ended?: 'cutoff' | 'refused';
  /** An error that came inside a successful response. */
  error?: string;
  readonly #usage: z.infer<typeof Usage> = {};
  readonly #decoder = new StringDecoder();
  readonly #isStream: boolean;
  #rest = '';

  constructor(isStream: boolean) {
    this.#isStream = isStream;
  }

  #see(json: string): void {
    const event = Event.safeParse(tryJson(json)).data;
    if (event?.type === 'error') this.error = json;
    for (const body of [event, event?.message, event?.response, event?.delta]) {
      if (!body) continue;
      this.model = body.model ?? this.model;
      if (body.error) this.error = JSON.stringify({ error: body.error });
      const reason = body.stop_reason ?? body.incomplete_details?.reason ?? body.choices?.[0]?.finish_reason;
      if (reason) this.ended = ENDINGS.get(reason);
      // Counts in a stream are running totals.
      const counts = Object.entries(body.usage ?? {}).filter(([, value]) => value !== undefined);
      Object.assign(this.#usage, Object.fromEntries(counts));
    }
  }

  add(chunk: Buffer): void {
    const text = this.#decoder.write(chunk);
    this.#rest += text;
    if (!this.#isStream || !text.includes('\n')) return;
    const lines = this.#rest.split('\n');
    this.#rest = lines.pop()!;
    for (const line of lines) if (line.startsWith('data:')) this.#see(line.slice(5));
  }

  /** Gives what this one call used. */
  end(): Spend {
    this.#see(this.#rest.replace(/^data:/, ''));
    const usage = this.#usage, { cache_read_input_tokens: read, cache_creation_input_tokens: created = 0 } = usage;
    const input = usage.input_tokens ?? usage.prompt_tokens,
      outputTokens = usage.output_tokens ?? usage.completion_tokens;
    if (input === undefined || outputTokens === undefined) return {};
    const output = usage.output_tokens_details ?? usage.completion_tokens_details;
    return {
      inputTokens: input + (read ?? 0) + created,
      outputTokens,
      cachedTokens: read ?? (usage.input_tokens_details ?? usage.prompt_tokens_details)?.cached_tokens,
      reasoningTokens: output?.reasoning_tokens ?? output?.thinking_tokens,
    };
  }
}
