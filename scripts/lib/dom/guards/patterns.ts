/** Whether a regular expression keeps clear of Unicode tables and recent syntax, where engines may differ. */
export function isPortablePattern(source: string, flags: string): boolean {
  const foldsBeyondAscii = flags.includes('i') && (flags.includes('u') || /[^\0-\x7f]|\\[ux]/.test(source));
  const usesProperties = flags.includes('u') && /\\p/i.test(source);
  const hasModifiers = /\(\?[ims-]/.test(source);
  const groupNames = source.match(/\(\?<[^=!>]+>/g) ?? [];
  const repeatsName = new Set(groupNames).size < groupNames.length;
  return !flags.includes('v') && !foldsBeyondAscii && !usesProperties && !hasModifiers && !repeatsName;
}
