// Reading the answer out of what a model wrote.
import * as z from 'zod';
import { tryJson } from '../records/parse.ts';

/** Reasoning is never graded. Some templates open the tag in the prompt, and a cut-off reply never closes it. */
export function withoutReasoning(text: string): string {
  if (!text.includes('think>')) return text;
  const end = text.indexOf('</think>'), start = text.indexOf('<think>');
  const opens = start >= 0 && !text.slice(0, start).trim();
  if (end < 0) return opens ? '' : text;
  return opens || start < 0 || start > end ? text.slice(end + '</think>'.length).trimStart() : text;
}

/** The contents of a reply's last Markdown code block, or the reply itself if it has none. */
export function unfenced(text: string): string {
  const parts = text.split('```');
  if (parts.length < 3) return text.trim().replace(/^`([^`]+)`$/, '$1');
  return parts[parts.length - 2 - (parts.length + 1) % 2].replace(/^[\w+-]*[ \t]*\r?\n/, '').trim();
}

/** Puts quotes around a JSON reply's answer if it is a number, which parsing could round. */
export const answerAsText = (json: string): string =>
  json.replace(/(?<!\\)("answer"\s*:\s*)(-?\d[\d.eE+-]*)/g, '$1"$2"');

const Cited = z.object({
  answer: z.union([z.string(), z.boolean(), z.null()]),
  evidence: z.union([z.array(z.string()), z.string().transform((id) => [id])]).catch([]),
});

/** The JSON in a reply, whether bare, fenced or with words around it. Of several, the last comes first. */
export function jsonIn(text: string): unknown[] {
  const blocks = [text, ...text.split('```').reverse().slice(0, 99)];
  return blocks.map((block) => tryJson(answerAsText(block.slice(block.indexOf('{'), block.lastIndexOf('}') + 1))));
}

/** The answer and citations of a structured reply. Any other reply is an answer that cites nothing. */
export function readCited(text: string): { answer: string; evidence?: string[] } {
  const cited = jsonIn(text).map((value) => Cited.safeParse(value).data).find(Boolean);
  return cited ? { answer: String(cited.answer ?? ''), evidence: cited.evidence } : { answer: text };
}
