// Builds dom/ beside the bundles: the parts of the DOM grader that run in a page, in a child process or on demand.
import { copyFile, mkdir } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type BuildOptions } from 'esbuild';

const source = (name: string): string => fileURLToPath(new URL(`../lib/dom/${name}`, import.meta.url));

export async function buildDom(outdir: string): Promise<void> {
  const folder = join(outdir, 'dom');
  await mkdir(folder, { recursive: true });
  const copy = (name: string, to: string) => copyFile(createRequire(import.meta.url).resolve(name), join(folder, to));
  const bundle = (entry: string, to: string, options: BuildOptions) =>
    build({
      entryPoints: [source(entry)],
      outfile: join(folder, to),
      bundle: true,
      minify: true,
      target: 'es2023',
      ...options,
    });
  const inPage: BuildOptions = { format: 'iife', globalName: 'harness', external: ['canvas'] };
  const onHost: BuildOptions = { format: 'esm', platform: 'node' };
  await Promise.all([
    bundle('page/browser.ts', 'browser.js', inPage),
    bundle('javascript.ts', 'javascript.mjs', onHost),
    copy('hyperscript.org', 'hyperscript.js'),
  ]);
}
