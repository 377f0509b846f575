import * as z from 'zod';

const text = z.string().min(1);
const milliseconds = z.union([z.number(), z.string().regex(/^\d+$/).transform(Number)])
  .pipe(z.number().int().min(0).max(3_600_000));

const Step = z.union([
  z.strictObject({ click: text }),
  z.strictObject({ fill: text, value: z.union([z.string(), z.number().transform(String)]) }),
  z.strictObject({ press: text, on: text }),
  z.strictObject({ dispatch: text, on: text }),
  z.strictObject({ wait: milliseconds }),
], { error: 'a step is {click}, {fill, value}, {press, on}, {dispatch, on} or {wait} with 0 to 3600000 ms' });

export const Scenarios = z.array(z.strictObject({ html: z.string().optional(), steps: z.array(Step).max(200) }))
  .min(1).max(100);

export type Step = z.infer<typeof Step>;
export type Scenarios = z.infer<typeof Scenarios>;
export type DomTask = { html: string; reference: string; on?: string; scenarios: Scenarios };
