// What generators, graders and validators have in common: settings that name a kind, and the facts of that kind.
import * as z from 'zod';
import { badInput } from '../errors.ts';
import { quoted } from '../words.ts';
import { conform } from './parse.ts';
import type { KindSettings } from './settings.ts';

type SettingsSchema = z.ZodObject<{ type: z.ZodLiteral<string> }>;

interface Kind<Facts> {
  settings: SettingsSchema;
  describe(settings: KindSettings): Facts;
}

/** The schema of a study's field that takes any of these kinds. */
export function anyOf<Kinds extends Record<string, { settings: SettingsSchema }>>(kinds: Kinds) {
  type Schema = Kinds[keyof Kinds]['settings'];
  return z.discriminatedUnion('type', Object.values(kinds).map(({ settings }) => settings) as [Schema, ...Schema[]]);
}

/** Gives the function that finds the facts of some settings. It checks them first, as a plan may be a stranger's. */
export function lookUpIn<Facts>(kinds: Record<string, Kind<Facts>>, noun: string): (settings: KindSettings) => Facts {
  const known = new WeakMap<KindSettings, Facts>();
  return (settings) => {
    if (known.has(settings)) return known.get(settings)!;
    const kind = Object.values(kinds).find((one) => one.settings.shape.type.value === settings.type);
    if (!kind) throw badInput(`this release has no ${noun} ${quoted(settings.type)}; upgrade armslength`);
    const facts = kind.describe(conform(kind.settings, settings, `the plan's ${noun}`));
    known.set(settings, facts);
    return facts;
  };
}
