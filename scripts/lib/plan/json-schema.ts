import * as z from 'zod';
import { StudySpec } from './schema.ts';

/** The study file's JSON Schema, for editors. */
export const studyJsonSchema = (): string =>
  `${JSON.stringify(z.toJSONSchema(StudySpec, { io: 'input', target: 'draft-7' }), null, 2)}\n`;
