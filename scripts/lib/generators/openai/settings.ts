import * as z from 'zod';
import type { ApiReply } from '../../api/reply-reader.ts';
import { text } from '../../records/settings.ts';
import { type Features, HttpSettings } from '../http.ts';
import type { Answered, Request } from '../types.ts';

export const Settings = HttpSettings.extend({
  type: z.literal('openai'),
  api: z.enum(['chat', 'responses']).optional(),
  seed: z.int().optional(),
  reasoningEffort: text.optional(),
}).refine(
  ({ api, seed }) => api !== 'responses' || seed === undefined,
  'the Responses API takes no seed; remove one of them',
);
export type Settings = z.infer<typeof Settings>;

/** One of OpenAI's two APIs. */
export interface Api {
  path: string;
  /** Gives the function that makes a request's body. */
  asking(settings: Settings, baseUrl: string): (request: Request, features: Features) => object;
  read(reply: ApiReply): Answered;
}
