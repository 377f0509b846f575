// The statements that a case expects to be true of the work, and what became of each.
import * as z from 'zod';
import { text } from './settings.ts';

const Call = z.strictObject({ tool: text, pattern: text.optional() });

/** A judge checks it, unless it has a `tool`, a `file` or a `pattern`. Those are counted, with no model. */
export const Expectation = z.strictObject({
  text,
  /** 1 by default. With 0 it is reported and not scored. */
  weight: z.number().min(0).optional(),
  tool: text.optional(),
  file: text.optional(),
  /** Sought in the tool's input, in the file, or else in the reply. */
  pattern: text.optional(),
  flags: z.string().regex(/^[imsuv]*$/, 'choose from i, m, s, u and v').optional(),
  min: z.int().min(0).optional(),
  max: z.int().min(0).optional(),
  /** Only the tool's calls before the first of these count, and there must be one of these. */
  before: Call.optional(),
});
export type Expectation = z.infer<typeof Expectation>;

export const isJudged = ({ tool, file, pattern }: Expectation): boolean => !tool && !file && !pattern;

/** `quote` is from the work, and `reason` is the grader's own. */
export const Checked = z.object({ met: z.boolean(), quote: z.string().optional(), reason: z.string().optional() });
export type Checked = z.infer<typeof Checked>;
