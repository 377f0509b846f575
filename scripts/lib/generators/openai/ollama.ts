// Ollama cuts a prompt that is longer than its context and answers anyway, which would count against the longer arm.
import * as z from 'zod';
import type { ApiReply } from '../../api/reply-reader.ts';
import { CallFailure } from '../../host/call-failure.ts';
import { count } from '../../words.ts';
import type { Message } from '../types.ts';

const Loaded = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.number() })) });
/** Nearly all text has between this many bytes for a token and twice as many. */
const BYTES_PER_TOKEN = 3;

async function contextOf(model: string, baseUrl: string, headers: Record<string, string>): Promise<number | undefined> {
  const url = baseUrl.replace(/\/v1\b.*/, '/api/ps');
  const listed = await fetch(url, { headers, redirect: 'error', signal: AbortSignal.timeout(10_000) })
    .then((response) => response.json()).catch(() => undefined);
  const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
  return Loaded.safeParse(listed).data?.models.find(({ name }) => names.includes(name.toLowerCase()))?.context_length;
}

/** A message that was cut fills the context. Earlier turns are dropped whole, and then only the length shows it. */
function mayBeCut(messages: Message[], tokensRead: number, context: number): boolean {
  if (tokensRead >= context - 1) return true;
  const mostTokens = messages.reduce((sum, { content }) => sum + Buffer.byteLength(content), 0) / BYTES_PER_TOKEN;
  const hasEarlierTurns = messages.filter(({ role }) => role !== 'system').length > 1;
  return mostTokens > context && (hasEarlierTurns || tokensRead < mostTokens / 2);
}

/** Gives a check that throws if Ollama did not read the whole prompt. Other servers refuse such a prompt themselves. */
export function cutPromptCheck(model: string, baseUrl: string, headers: Record<string, string>) {
  let context: number | undefined;
  return async (messages: Message[], { body, spend }: ApiReply): Promise<void> => {
    if (body.system_fingerprint !== 'fp_ollama') return;
    context ??= await contextOf(model, baseUrl, headers);
    if (!context || !mayBeCut(messages, spend.inputTokens ?? 0, context)) return;
    const cause = `Ollama cuts a prompt to its context of ${
      count(context, 'token')
    }, and this one is about that long or longer`;
    throw new CallFailure('error', `${cause}; raise OLLAMA_CONTEXT_LENGTH on the server`, { spend });
  };
}
