import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The licences of the packages that some bundled files came from. Packages with the same text share one copy. */
export function notices(files: string[]): string {
  const byText = new Map<string, string[]>();
  for (const dir of new Set(files.flatMap((file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []))) {
    const { name, version, license } = JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'));
    const texts = readdirSync(dir).filter((file) => /^(licen[cs]e|notice)/i.test(file)).map((file) =>
      readFileSync(join(dir, file), 'utf8')
    );
    const text = texts.join('\n').trim() || `Licence: ${license}`;
    byText.set(text, [...byText.get(text) ?? [], `${name} ${version}`]);
  }
  return [...byText].map(([text, names]) => `${names.sort().join('\n')}\n\n${text}\n`).sort().join(
    `\n${'-'.repeat(80)}\n\n`,
  );
}
