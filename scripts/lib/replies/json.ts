// Replies that are, or hold, a JSON object.
import * as z from 'zod';
import { tryJson } from '../records/parse.ts';
import { withoutReasoning } from './reasoning.ts';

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
  const cited = jsonIn(withoutReasoning(text)).map((value) => Cited.safeParse(value).data).find(Boolean);
  return cited ? { answer: String(cited.answer ?? ''), evidence: cited.evidence } : { answer: text };
}
