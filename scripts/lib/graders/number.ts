import { acceptedBy } from './exact.ts';
import { judgePicked } from './pick.ts';
import type { OpenGrader } from './types.ts';

/** A dash between two words or numbers is no sign, and a currency mark may stand between a sign and its digits. */
function pattern(group: string, point: string): RegExp {
  const gap = `[${group}\\u00a0\\u2009\\u202f]`;
  const digits = `(?<whole>[1-9]\\d{0,2}(?:${gap}\\d{3})+(?!\\d)|\\d+|(?<![\\p{L}.])(?=[${point}]\\d))`;
  const fraction = `(?:(?:[${point}]|(?<!\\d[${group}]\\d{1,2})[${group}](?!\\d+[${group}]\\d))(?<fraction>\\d+))?`;
  const tail = '(?:[eE](?<power>[+-]?\\d{1,3})(?!\\d)|/(?<divisor>\\d+))?';
  return new RegExp(`(?<sign>(?<![\\p{L}\\p{N})])[-−–]\\p{Sc}?)?${digits}${fraction}${tail}`, 'gu');
}
const PATTERNS = { '.': pattern(',', '.'), ',': pattern('.', ',') };

/** One spelling for each value. Digits are kept, since long numbers do not fit a float. */
function valueOf({ sign, whole, fraction = '', power, divisor }: Record<string, string>): string {
  const digits = whole.replace(/\D/g, '').replace(/^0+/, '') || '0';
  const decimals = fraction.slice(0, fraction.split('').findLastIndex((digit) => digit !== '0') + 1);
  const plain = decimals ? `${digits}.${decimals}` : digits;
  const size = power || divisor ? String(Number(`${plain}e${power ?? 0}`) / Number(divisor ?? 1)) : plain;
  return sign && size !== '0' ? `-${size}` : size;
}

export const numbersIn = (text: string, decimal: '.' | ',' = '.'): string[] =>
  [...text.matchAll(PATTERNS[decimal])].map(({ groups }) => valueOf(groups!));

export const open: OpenGrader<'number'> = ({ pick, tolerance, decimal }) => {
  // Digit for digit, unless a tolerance or an exponent makes them floats. The slack absorbs binary rounding.
  const equal = (a: string, b: string): boolean =>
    tolerance || `${a}${b}`.includes('e') ? Math.abs(Number(a) - Number(b)) <= (tolerance ?? 0) * (1 + 1e-9) : a === b;
  return {
    grade: ({ answer }, { key }) =>
      judgePicked(
        numbersIn(answer, decimal),
        pick,
        (found) => acceptedBy(key).some((right) => equal(found, numbersIn(right, decimal)[0])),
      ),
  };
};
