// A number in the answer has the key's value.
import * as z from 'zod';
import { quoted } from '../words.ts';
import { acceptedBy } from './matching.ts';
import { answerProblem, gradePicked, Pick, textGraderFacts } from './text-grader.ts';
import type { Grader, GraderFacts } from './types.ts';

const Settings = z.strictObject({
  type: z.literal('number'),
  pick: Pick,
  tolerance: z.number().min(0).optional(),
  decimal: z.enum(['.', ',']).optional(),
});
type Settings = z.infer<typeof Settings>;

function pattern(group: string, point: string): RegExp {
  // A dash between two words or numbers is no sign, and a currency mark may stand between a sign and its digits.
  const sign = '(?<sign>(?<![\\p{L}\\p{N})^]|\\^[({])[-−–]\\p{Sc}?)?';
  // The digits of CO2, v1.2 and m^2 are parts of names.
  const apart = `(?<![A-Za-z_\\d]|[A-Za-z]\\d{1,9}\\.|\\^[({]?-?)`;
  const gap = `[${group}\\u00a0\\u2009\\u202f]`;
  const digits =
    `(?:(?<mixed>\\d+) (?=\\d+/\\d))?(?<whole>[1-9]\\d{0,2}(?:${gap}\\d{3})+(?!\\d)|\\d+|(?<![\\p{L}.])(?=[${point}]\\d))`;
  const fraction = `(?:(?:[${point}]|(?<!\\d[${group}]\\d{1,2})[${group}](?!\\d+[${group}]\\d))(?<fraction>\\d+))?`;
  const tail = '(?:[eE](?<power>[+-]?\\d{1,3})(?!\\d)|/(?<divisor>\\d+)|\\^[({]?(?<exponent>-?\\d+))?';
  return new RegExp(sign + apart + digits + fraction + tail, 'gu');
}
const patterns: { '.'?: RegExp; ','?: RegExp } = {};

/** Models often write numbers in LaTeX. */
const withoutLatex = (text: string): string =>
  text.replace(/\\[dt]?frac\{(-?\d+)\}\{(\d+)\}/g, ' $1/$2').replace(/- (?=\d+\/)/g, '-').replace(/\{,\}/g, ',')
    .replace(/\\,/g, '\u2009').replace(/\\(?=\$)|\\!/g, '');

/** One spelling for each value. Digits are kept, since long numbers do not fit a float. */
function valueOf({ sign, mixed, whole, fraction = '', power, divisor, exponent }: Record<string, string>): string {
  const digits = whole.replace(/\D/g, '').replace(/^0+/, '') || '0';
  const decimals = fraction.slice(0, fraction.split('').findLastIndex((digit) => digit !== '0') + 1);
  const plain = decimals ? `${digits}.${decimals}` : digits;
  const worked = (): number =>
    Number(mixed ?? 0) + Number(`${plain}e${power ?? 0}`) ** Number(exponent ?? 1) / Number(divisor ?? 1);
  const size = power || divisor || exponent ? String(Number(worked().toPrecision(15))) : plain;
  return sign && size !== '0' ? `-${size}` : size;
}

export function numbersIn(text: string, decimal: '.' | ',' = '.'): string[] {
  const plain = (text.includes('\\') || text.includes('{,}') ? withoutLatex(text) : text)
    .replace(/(?<=\d) ?(?:[x×*]|\\times|\\cdot) ?10\^[({]?(-?\d+)/g, 'e$1');
  const found = plain.matchAll(patterns[decimal] ??= pattern(decimal === '.' ? ',' : '.', decimal));
  return [...found].map(({ groups }) => valueOf(groups!));
}

function numberProblem(text: string, { decimal }: Settings): string | undefined {
  if (numbersIn(text, decimal).length !== 1) return `has the answer ${quoted(text)}, which is not one number; fix it`;
  if (decimal || !/^\D*[1-9]\d{0,2},\d{3}\D*$/.test(text)) return undefined;
  return `has the answer ${quoted(text)}, whose comma could mark thousands or decimals; set the grader's \`decimal\``;
}

function open({ pick, tolerance, decimal }: Settings): Grader {
  // Digit for digit, unless a tolerance or an exponent makes them floats. The slack absorbs binary rounding.
  const equal = (a: string, b: string): boolean =>
    tolerance || `${a}${b}`.includes('e') ? Math.abs(Number(a) - Number(b)) <= (tolerance ?? 0) * (1 + 1e-9) : a === b;
  return {
    grade: ({ answer }, { key }) =>
      gradePicked(
        numbersIn(answer, decimal),
        pick,
        (found) => acceptedBy(key).some((right) => equal(found, numbersIn(right, decimal)[0])),
      ),
  };
}

export const number = {
  settings: Settings,
  describe: (settings: Settings): GraderFacts => ({
    ...textGraderFacts(settings),
    version: 1,
    keyProblem: (kase) => answerProblem(kase, (answer) => numberProblem(answer, settings)),
    open: () => open(settings),
  }),
};
