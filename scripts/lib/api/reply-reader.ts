// Reads a model API's reply as it arrives, streamed or whole: what it used, and whose doing its ending was.
import { StringDecoder } from 'node:string_decoder';
import { createParser, type EventSourceParser } from 'eventsource-parser';
import { CallFailure, failureInReply } from '../host/call-failure.ts';
import { tryJson } from '../records/parse.ts';
import type { Spend } from '../records/spend.ts';
import { clip, quoted } from '../words.ts';
import { type Json, StreamedBody } from './stream.ts';
import { spendOf } from './usage.ts';

export interface ApiReply {
  body: Json;
  model?: string;
  /** The API's own word for the ending, and ours if the model did not finish. */
  reason?: string;
  ended?: 'cutoff' | 'refused';
  /** Set if the ending was the server's doing. */
  failure?: CallFailure;
  spend: Spend;
}

/** The endings that are the model's. Any other is the server's. */
const ENDINGS = new Map(
  Object.entries({
    finished:
      'stop end_turn stop_sequence eos eos_token complete completed tool_calls tool_call function_call tool_use',
    cutoff: 'length max_tokens max_output_tokens model_length model_context_window_exceeded',
    refused: 'refusal content_filter safety recitation prohibited_content sensitive',
  }).flatMap(([ending, reasons]) => reasons.split(' ').map((reason) => [reason, ending])),
);
/** Asking again may end better. An ending that we do not know might not, so it is bought once. */
const PASSING = /^(abort|cancel|interrupt|failed|incomplete|timeout|overloaded|insufficient_)|error$/;

function failureIn(
  body: Json,
  reason: string | undefined,
  isCut: boolean,
  mask: (text: string) => string,
): CallFailure | undefined {
  const [choice] = Array.isArray(body.choices) ? body.choices : [], error = body.error || choice?.error;
  if (error) return failureInReply(mask(JSON.stringify({ error })));
  if (reason && !ENDINGS.has(reason)) {
    return new CallFailure(
      PASSING.test(reason) ? 'transient' : 'error',
      `the server ended the reply with ${quoted(reason)}`,
    );
  }
  if (isCut) return new CallFailure('transient', 'the stream ended before the reply did');
  const message = choice?.message,
    isBlank = message && message.content == null && !message.tool_calls && !message.refusal;
  return isBlank && !body.usage && ENDINGS.get(reason ?? 'stop') === 'finished'
    ? new CallFailure('transient', 'the reply has no content and no usage')
    : undefined;
}

export class ReplyReader {
  readonly #decoder = new StringDecoder();
  #text = '';
  #stream?: { parser: EventSourceParser; streamed: StreamedBody };

  /** Servers mislabel their replies, so a stream is known by its first line. */
  add(chunk: Buffer): void {
    this.#text += this.#decoder.write(chunk);
    if (!this.#stream && /^\s*(data|event|id|retry|):/.test(this.#text.slice(0, 100))) {
      const streamed = new StreamedBody();
      this.#stream = { streamed, parser: createParser({ onEvent: ({ data }) => streamed.add(data) }) };
    }
    if (!this.#stream) return;
    this.#stream.parser.feed(this.#text);
    this.#text = '';
  }

  end(mask: (text: string) => string): ApiReply {
    const stream = this.#stream;
    stream?.parser.feed('\n\n');
    const parsed = stream?.streamed.body ?? tryJson(this.#text),
      body = Object(Array.isArray(parsed) ? parsed[0] : parsed);
    const given = body.stop_reason ?? body.choices?.[0]?.finish_reason ?? body.incomplete_details?.reason ??
      body.status;
    const reason = typeof given === 'string' && given ? given.toLowerCase() : undefined, ending = ENDINGS.get(reason!);
    const isCut = Boolean(stream && !stream.streamed.isDone && !reason), spend = spendOf(body.usage);
    const failure = parsed
      ? failureIn(body, reason, isCut, mask)
      : new CallFailure('transient', `the reply is not JSON: ${clip(mask(this.#text), 200)}`);
    // A stream that broke off was billed for more than it has reported.
    if (stream && !reason) spend.callsWithoutCost ??= Number(isCut || Boolean(failure)) || undefined;
    const model = typeof body.model === 'string' ? body.model : undefined;
    return {
      body,
      model,
      reason,
      ended: ending === 'cutoff' || ending === 'refused' ? ending : undefined,
      failure,
      spend,
    };
  }
}
