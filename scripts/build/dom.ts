// Builds dom/ beside the bundles: the parts of the DOM grader that run in a page, in a child process or on demand.
import { copyFile, mkdir } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type BuildOptions, type Plugin } from 'esbuild';

const source = (name: string): string => fileURLToPath(new URL(`../lib/dom/${name}`, import.meta.url));

/** The model parses HTML and CSS itself, so linkedom's own parsers would only slow every start. */
const withoutParsers: Plugin = {
  name: 'without-parsers',
  setup(bundler) {
    bundler.onResolve(
      { filter: /^(htmlparser2|cssomnom|domutils|canvas)\b/ },
      ({ path }) => ({ path, namespace: 'empty' }),
    );
    bundler.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: 'module.exports = {}' }));
  },
};

/** Returns the files that went into it. */
export async function buildDom(outdir: string): Promise<string[]> {
  const folder = join(outdir, 'dom');
  await mkdir(folder, { recursive: true });
  async function copy(name: string, to: string): Promise<string[]> {
    const path = createRequire(import.meta.url).resolve(name);
    await copyFile(path, join(folder, to));
    return [path];
  }
  const bundle = (entry: string, to: string, options: BuildOptions) =>
    build({
      entryPoints: [source(entry)],
      outfile: join(folder, to),
      bundle: true,
      minify: true,
      target: 'es2023',
      ...options,
      metafile: true,
    }).then(({ metafile }) => Object.keys(metafile.inputs));
  const inPage: BuildOptions = { format: 'iife', globalName: 'harness' };
  const onHost: BuildOptions = { format: 'esm', platform: 'node' };
  const inputs = await Promise.all([
    bundle('page/chromium-entry.ts', 'browser.js', inPage),
    bundle('quickjs/entry.ts', 'model.js', { ...inPage, plugins: [withoutParsers] }),
    bundle('quickjs/child.ts', 'sandbox.mjs', onHost),
    copy('@jitl/quickjs-wasmfile-release-sync/wasm', 'quickjs.wasm'),
    bundle('validate-javascript.ts', 'javascript.mjs', onHost),
    copy('hyperscript.org', 'hyperscript.js'),
  ]);
  return inputs.flat();
}
